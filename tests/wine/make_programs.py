"""Makes the programs that the tests start under Wine. run.sh runs this with the Windows Python."""

import io
import struct
import sys
import zipfile
from importlib.resources import files
from pathlib import Path

PAGE = 4096
PYTHON = Path(sys.executable)
ZIG = Path(str(files("ziglang")))
COMPILERS = PYTHON.with_name("Compilers")
# As on macOS, gcc is another name for Clang. Most tests name gcc, and need only some compiler.
DRIVER_MODES = {"clang": "gcc", "gcc": "gcc", "cc": "gcc", "clang++": "g++", "g++": "g++", "c++": "g++"}
# What Zig itself would define for its copies of MinGW's headers and libc++.
MACROS = [
    "__MSVCRT_VERSION__=0xE00",
    "_WIN32_WINNT=0x0a00",
    "_LIBCPP_ABI_VERSION=1",
    "_LIBCPP_ABI_NAMESPACE=__1",
    "_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE",
    "_LIBCPP_ASSERTION_SEMANTIC_DEFAULT=_LIBCPP_ASSERTION_SEMANTIC_IGNORE",
    "_LIBCPP_PSTL_BACKEND_SERIAL",
    *(f"_LIBCPP_HAS_{part}" for part in ("THREADS", "MONOTONIC_CLOCK", "FILESYSTEM", "LOCALIZATION")),
    *(f"_LIBCPP_HAS_{part}" for part in ("RANDOM_DEVICE", "TERMINAL", "UNICODE", "WIDE_CHARACTERS")),
]


def write_launcher(path, command, script=""):
    """An .exe of the kind that pip makes. It runs the command, followed by its own path and its arguments."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as content:
        content.writestr("__main__.py", script)
    path.write_bytes((files("distlib") / "t64.exe").read_bytes() + f"#!{command}\n".encode() + archive.getvalue())


def align_to_pages(program):
    """Wine then maps the program's 190 MB into memory, where it would read them at every start."""
    old = program.read_bytes()
    (header,) = struct.unpack_from("<I", old, 0x3C)
    section_count, optional_size = struct.unpack_from("<H12xH", old, header + 6)
    new = bytearray(old[:PAGE])
    struct.pack_into("<I", new, header + 60, PAGE)  # FileAlignment
    for section in range(section_count):
        size_and_offset = header + 24 + optional_size + 40 * section + 16
        size, offset = struct.unpack_from("<II", old, size_and_offset)
        content = old[offset : offset + size] + bytes(-size % PAGE)
        struct.pack_into("<II", new, size_and_offset, len(content), len(new))
        new += content
    program.write_bytes(new)


def write_compilers():
    align_to_pages(ZIG / "zig.exe")
    COMPILERS.mkdir(exist_ok=True)
    library = (ZIG / "lib").as_posix()
    flags = [
        "--start-no-unused-arguments",
        f'-resource-dir "{library}"',
        f'-stdlib++-isystem "{library}/libcxx/include"',
        f'-stdlib++-isystem "{library}/libcxxabi/include"',
        f'-idirafter "{library}/libc/include/any-windows-any"',
        *(f"-D{macro}" for macro in MACROS),
        "--end-no-unused-arguments",
    ]
    configuration = COMPILERS / "clang.cfg"
    configuration.write_text("\n".join(flags), encoding="utf-8")
    for name, mode in DRIVER_MODES.items():
        # -B takes the launcher's own path as its value, and does no harm with it.
        command = f'"{ZIG / "zig.exe"}" clang --driver-mode={mode} "--config={configuration}" -B'
        write_launcher(COMPILERS / f"{name}.exe", command)


def write_doxygen():
    """Beside Python, a test's `subprocess.run` finds it. includemap, which looks only in the PATH, does not."""
    script = Path(__file__).with_name("linux_doxygen.py")
    write_launcher(PYTHON.with_name("doxygen.exe"), f'"{PYTHON}" -I -S "{script.absolute()}"')


if __name__ == "__main__":
    write_compilers()
    write_doxygen()
