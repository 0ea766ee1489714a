"""Inspects the files of dist/TARGET without running them. check_dist calls it."""

import json
import re
import subprocess
import sys
import tarfile
import zipfile
from hashlib import sha256
from pathlib import Path

import lief
from targets import TARGETS

ROOT = Path(__file__).resolve().parents[2]
ENTRY_POINTS = ["sqlite3_crowd_init", "sqlite3_extension_init"]


def expect(what, found, wanted):
    if found != wanted:
        raise AssertionError(f"{what}: found {found}, expected {wanted}")


def check_elf(target, file, wheel):
    binary = lief.ELF.parse(file)
    cpu = target.name.split("-")[1]
    expect("CPU", binary.header.machine_type.name.lower(), cpu)
    expect("exports", sorted(s.name for s in binary.dynamic_symbols if s.exported), ENTRY_POINTS)
    system = (
        r"libc\.musl-.+"
        if target.npm_libc == "musl"
        else r"(lib(c|m|dl|pthread)|ld-linux.*)\.so\.\d"
    )
    expect("other libraries", [n for n in binary.libraries if not re.fullmatch(system, n)], [])
    shown = subprocess.check_output([sys.executable, "-m", "auditwheel", "show", wheel], text=True)
    tag = re.search(r'platform tag: "(.+?)"', " ".join(shown.split()))[1]
    expect("auditwheel's tag", tag, target.wheel_tag.split(".")[-1])


def check_pe(_target, file, _wheel):
    binary = lief.PE.parse(file)
    expect("CPU", binary.header.machine.name, "AMD64")
    expect("a DLL", binary.header.has_characteristic(lief.PE.Header.CHARACTERISTICS.DLL), True)
    expect("exports", sorted(entry.name for entry in binary.get_export().entries), ENTRY_POINTS)
    system = r"(?i)(kernel32|ntdll|api-ms-win-(crt|core)-.+)\.dll"
    expect("other libraries", [n for n in binary.libraries if not re.fullmatch(system, n)], [])


def check_signature(content, signature):
    """Apple's ARM systems load only a file whose code directory holds the hash of each page."""

    def number(at):
        return int.from_bytes(content[at : at + 4], "big")

    start = signature.data_offset
    expect("signature's magic", number(start), 0xFADE0CC0)
    directory = start + number(start + 16)
    expect("code directory's magic", number(directory), 0xFADE0C02)
    hashes = directory + number(directory + 16)
    expect("signed bytes", number(directory + 32), start)
    page = 1 << content[directory + 39]
    pages = [content[at : min(at + page, start)] for at in range(0, start, page)]
    wanted = b"".join(sha256(part).digest() for part in pages)
    expect("the pages' hashes match", content.startswith(wanted, hashes), True)


def check_mach_o(target, file, _wheel):
    slices = lief.MachO.parse(file)  # It owns the binary, so it must outlive it.
    (binary,) = slices
    expect("CPU", binary.header.cpu_type.name.lower(), target.name.split("-")[1])
    expect("type", binary.header.file_type.name, "DYLIB")
    # zig's linker cannot hide its own two markers, or libc++'s weak operators new and delete.
    unavoidable = r"__Z(n[wa]m|d[la]Pvm?)(St11align_val_t)?|___dso_handle|__mh_dylib_header"
    exports = sorted(
        s.name for s in binary.exported_symbols if not re.fullmatch(unavoidable, s.name)
    )
    expect("exports", exports, [f"_{name}" for name in ENTRY_POINTS])
    libraries = [lib.name for lib in binary.libraries if lib.command.name != "ID_DYLIB"]
    expect("libraries", libraries, ["/usr/lib/libSystem.B.dylib"])
    oldest = list(binary.build_version.minos)[:2]
    expect("oldest macOS", oldest, [int(part) for part in target.wheel_tag.split("_")[1:3]])
    if target.npm_cpu == "arm64":
        expect("signed", binary.has_code_signature, True)
        check_signature(file.read_bytes(), binary.code_signature)


def check_wheel(target, folder, wheel):
    expect("wheel's tags", wheel.stem.split("-")[2:], ["py3", "none", target.wheel_tag])
    with zipfile.ZipFile(wheel) as archive:
        content = {name: archive.read(name) for name in archive.namelist()}
    for name in target.file, "LICENSE", "THIRD_PARTY_NOTICES":
        same = content.get(f"sqlite_crowd/{name}") == (folder / name).read_bytes()
        expect(f"the wheel holds {name}", same, True)
    python = ROOT / "extension/packaging/python"
    wanted = {path.relative_to(python).as_posix() for path in python.glob("sqlite_crowd/**/*.py")}
    wanted |= {f"sqlite_crowd/recipes/{path.name}" for path in ROOT.glob("sql/recipes/*.sql")}
    expect("missing from the wheel", wanted - content.keys(), set())
    (entry_points,) = (text for name, text in content.items() if name.endswith("entry_points.txt"))
    expect("the command", b"sqlite-crowd = " in entry_points, True)


def npm_package(folder):
    (path,) = folder.glob("*.tgz")
    with tarfile.open(path) as archive:
        content = {m.name.removeprefix("package/"): archive.extractfile(m).read() for m in archive}
    manifest = json.loads(content["package.json"])
    expect("npm scripts", manifest.get("scripts"), None)
    return manifest, content


def check_npm(target, folder):
    manifest, content = npm_package(folder)
    for name in target.file, "LICENSE", "THIRD_PARTY_NOTICES":
        same = content.get(name) == (folder / name).read_bytes()
        expect(f"the npm package holds {name}", same, True)
    main, _ = npm_package(ROOT / "dist/npm")
    asked = main["optionalDependencies"].get(manifest["name"])
    expect("the version that the main package asks for", asked, manifest["version"])


def check_checksums(folder):
    subprocess.run(
        ["sha256sum", "--check", "--strict", "--quiet", "SHA256SUMS"], cwd=folder, check=True
    )
    listed = (folder / "SHA256SUMS").read_text().split()[1::2]
    unlisted = [p.name for p in folder.iterdir() if p.is_file() and p.name not in listed]
    expect("without a checksum", unlisted, ["SHA256SUMS"])


def check(name):
    folder = ROOT / "dist" / name
    if not folder.is_dir():
        raise AssertionError(f"there is no dist/{name}; run ./run dist {name}")
    check_checksums(folder)
    if target := TARGETS.get(name):
        check_checksums(ROOT / "dist/npm")
        (wheel,) = folder.glob("*.whl")
        check_format = {"linux": check_elf, "win32": check_pe, "darwin": check_mach_o}
        check_format[target.npm_os](target, folder / target.file, wheel)
        check_wheel(target, folder, wheel)
        check_npm(target, folder)


if __name__ == "__main__":
    for name in sys.argv[1:] or TARGETS:
        try:
            check(name)
        except AssertionError as error:
            sys.exit(f"{name}: {error}")
        print(f"{name}: the files pass", flush=True)
