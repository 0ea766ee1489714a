"""The native targets, and what zig, pip and npm call each."""

from typing import NamedTuple


class Target(NamedTuple):
    name: str
    zig: str
    file: str
    wheel_tag: str
    npm_os: str
    npm_cpu: str
    npm_libc: str | None = None

    @property
    def npm_package(self) -> str:
        """npm/index.js forms the same name."""
        musl = "-musl" if self.npm_libc == "musl" else ""
        return f"sqlite-crowd-{self.npm_os}-{self.npm_cpu}{musl}"


def _glibc(cpu: str, npm_cpu: str) -> Target:
    tag = f"manylinux2014_{cpu}.manylinux_2_17_{cpu}"
    return Target(
        f"linux-{cpu}", f"{cpu}-linux-gnu.2.17", "crowd.so", tag, "linux", npm_cpu, "glibc"
    )


def _macos(cpu: str, zig_cpu: str, npm_cpu: str) -> Target:
    zig = f"{zig_cpu}-macos.11.0"
    return Target(f"macos-{cpu}", zig, "crowd.dylib", f"macosx_11_0_{cpu}", "darwin", npm_cpu)


TARGETS = {
    target.name: target
    for target in [
        _glibc("x86_64", "x64"),
        _glibc("aarch64", "arm64"),
        Target(
            "musl-x86_64",
            "x86_64-linux-musl",
            "crowd.so",
            "musllinux_1_2_x86_64",
            "linux",
            "x64",
            "musl",
        ),
        Target("windows-x86_64", "x86_64-windows-gnu", "crowd.dll", "win_amd64", "win32", "x64"),
        _macos("arm64", "aarch64", "arm64"),
        _macos("x86_64", "x86_64", "x64"),
    ]
}
