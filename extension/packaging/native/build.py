"""Cross-builds into dist/TARGET the loadable file, a wheel and an npm package."""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from importlib.resources import files
from pathlib import Path

from targets import TARGETS, Target

ROOT = Path(__file__).resolve().parents[3]
PACKAGING = ROOT / "extension/packaging"
BUILD = ROOT / "build/dist"
DIST = ROOT / "dist"
ZIG = Path(str(files("ziglang")))
LICENCES = ["LICENSE", "THIRD_PARTY_NOTICES"]


def run(*command: str | Path) -> None:
    subprocess.run(command, cwd=ROOT, stdout=subprocess.DEVNULL, check=True)


def compile_extension(target: Target) -> Path:
    tree = BUILD / target.name
    if not (tree / "build.ninja").exists():
        settings = {
            "CMAKE_TOOLCHAIN_FILE": ROOT / "cmake/zig.cmake",
            "ZIG": ZIG / "zig",
            "ZIG_TARGET": target.zig,
            "CROWD_DOWNLOADS": ROOT / "build/downloads",
        }
        run("cmake", "-B", tree, "-G", "Ninja", *(f"-D{k}={v}" for k, v in settings.items()))
    jobs = os.environ.get("JOBS") or str(os.cpu_count() or 1)
    subprocess.run(["cmake", "--build", tree, "-t", "crowd", "--parallel", jobs], check=True)
    return tree / target.file


def notices(target: Target) -> str:
    """The project's notices, then those of the run-time libraries that zig links in."""
    licences = {
        "zig's compiler support routines": "LICENSE",
        "musl, from which some of those routines derive": "lib/libc/musl/COPYRIGHT",
        "libc++": "lib/libcxx/LICENSE.TXT",
        "libc++abi": "lib/libcxxabi/LICENSE.TXT",
    }
    if target.npm_os != "darwin":
        licences["libunwind"] = "lib/libunwind/LICENSE.TXT"
    if target.npm_os == "win32":
        licences["mingw-w64"] = "lib/libc/mingw/COPYING"
    if target.npm_libc == "glibc":
        licences["glibc's start-up code"] = "lib/libc/glibc/LICENSES"
    sections = [(PACKAGING / "THIRD_PARTY_NOTICES").read_text("utf-8")]
    for name, path in licences.items():
        sections.append(f"{name}\n{'-' * len(name)}\n{(ZIG / path).read_text('utf-8')}")
    return "\n\n".join(sections)


def make_wheel(target: Target, folder: Path) -> None:
    """The wheel that pyproject.toml describes, around the finished file, with the target's tag."""
    python = sys.executable, "-m"
    run(
        *(*python, "pip", "wheel", ROOT, "--no-build-isolation", "--no-deps", "--no-index"),
        *("--wheel-dir", folder),
        f"--config-settings=cmake.define.CROWD_PREBUILT={folder / target.file}",
        f"--config-settings=cmake.define.CROWD_NOTICES={folder / 'THIRD_PARTY_NOTICES'}",
    )
    run(
        *python,
        "wheel",
        "tags",
        "--remove",
        "--platform-tag",
        target.wheel_tag,
        *folder.glob("*.whl"),
    )


def npm_manifest() -> dict[str, object]:
    manifest: dict[str, object] = json.loads((PACKAGING / "npm/package.json").read_text("utf-8"))
    return manifest


def npm_pack(manifest: dict[str, object], content: dict[str, Path], folder: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        package = Path(name)
        for inside, source in content.items():
            (package / inside).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, package / inside)
        (package / "package.json").write_text(json.dumps(manifest, indent=2) + "\n", "utf-8")
        run("npm", "pack", "--loglevel=error", "--pack-destination", folder, package)


def make_platform_package(target: Target, folder: Path) -> None:
    main = npm_manifest()
    manifest = {
        "name": target.npm_package,
        "version": main["version"],
        "description": f"The {target.name} build of sqlite-crowd",
        "license": main["license"],
        "os": [target.npm_os],
        "cpu": [target.npm_cpu],
    }
    if target.npm_libc:
        manifest["libc"] = [target.npm_libc]
    npm_pack(manifest, {name: folder / name for name in [target.file, *LICENCES]}, folder)


def make_main_package() -> None:
    """The package of npm/, with optional platform packages in place of a loadable file."""
    manifest = npm_manifest()
    del manifest["scripts"], manifest["devDependencies"]
    manifest["optionalDependencies"] = {
        t.npm_package: manifest["version"] for t in TARGETS.values()
    }
    content = {name: PACKAGING / "npm" / name for name in ["index.js", "index.d.ts", "README.md"]}
    content["LICENSE"] = ROOT / "LICENSE"
    content |= {f"bundle/recipes/{path.name}": path for path in ROOT.glob("sql/recipes/*.sql")}
    folder = empty_folder("npm")
    npm_pack(manifest, content, folder)
    write_checksums(folder)


def empty_folder(name: str) -> Path:
    shutil.rmtree(DIST / name, ignore_errors=True)
    (DIST / name).mkdir(parents=True)
    return DIST / name


def write_checksums(folder: Path) -> None:
    paths = sorted(path for path in folder.iterdir() if path.is_file())
    lines = [f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in paths]
    (folder / "SHA256SUMS").write_text("".join(lines), "utf-8")
    print(f"dist/{folder.name}:", *(path.name for path in paths), flush=True)


def make_native(target: Target) -> None:
    loadable = compile_extension(target)
    folder = empty_folder(target.name)
    shutil.copy(loadable, folder)
    if target.npm_libc == "musl":  # musl answers to either name, but musllinux demands Alpine's.
        patchelf = Path(sys.executable).with_name("patchelf")
        run(patchelf, "--replace-needed", "libc.so", "libc.musl-x86_64.so.1", folder / target.file)
    shutil.copy(ROOT / "LICENSE", folder)
    (folder / "THIRD_PARTY_NOTICES").write_text(notices(target), "utf-8")
    make_wheel(target, folder)
    make_platform_package(target, folder)
    write_checksums(folder)


def main() -> None:
    known = [*TARGETS, "wasm"]
    parser = argparse.ArgumentParser(prog="./run dist", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"default: {' '.join(known)}")
    names = parser.parse_args().targets or known
    for name in names:
        if name not in known:
            parser.error(f"no target {name}; choose from {', '.join(known)}")
    if not shutil.which("npm"):
        sys.exit("dist: install Node.js 20 or later, with npm")
    # The tests of other platforms compile SQLite with it.
    (BUILD / "zig").unlink(missing_ok=True)
    (BUILD / "zig").symlink_to(ZIG / "zig")
    run(ROOT / "run", "install")
    if set(names) & set(TARGETS):
        make_main_package()
    for name in names:
        if name in TARGETS:
            make_native(TARGETS[name])
        else:
            run(PACKAGING / "wasm/build")
            write_checksums(DIST / "wasm")


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"dist: failed: {' '.join(map(str, error.cmd))}")
