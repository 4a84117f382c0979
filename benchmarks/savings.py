"""What the advice saves on real builds: the patch from `fix`, and a precompiled header."""

import json
import os
import resource
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.code import PROJECTS, checkout
from benchmarks.projects import WORK
from benchmarks.running import COMMAND, Row, timed

# Only the library is built, so that the figures are its own.
_OPTIONS = {"leveldb": ["-DLEVELDB_BUILD_TESTS=OFF"], "libzmq": [], "htop": []}
_COMPILERS = {"GCC": ("gcc", "g++"), "Clang": ("clang", "clang++")}
_HTOP_FLAGS = {"Debug": ["--enable-debug", "CFLAGS=-O0 -g"], "Release": ["CFLAGS=-O2"]}


class _Project:
    """A copy of a checkout, which may be changed."""

    def __init__(self, name: str) -> None:
        self.name, self._place = name, WORK.resolve() / f"{name}-changed"
        shutil.rmtree(self._place, ignore_errors=True)
        self.source = shutil.copytree(checkout(name), self._place / "source", symlinks=True)
        if name == "htop":
            self._run("./autogen.sh", cwd=self.source)

    def _run(self, *command: object, cwd: Path) -> None:
        subprocess.run(list(map(str, command)), cwd=cwd, check=True, capture_output=True)

    def configure(self, compiler: str = "GCC", kind: str = "Release", *further: str) -> Path:
        folder = self._place / "build"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for_c, for_cpp = _COMPILERS[compiler]
        if self.name == "htop":
            self._run(self.source / "configure", f"CC={for_c}", *_HTOP_FLAGS[kind], *further, cwd=folder)
            return folder
        options = [f"-DCMAKE_C_COMPILER={for_c}", f"-DCMAKE_CXX_COMPILER={for_cpp}", f"-DCMAKE_BUILD_TYPE={kind}"]
        options += ["-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *PROJECTS[self.name][2], *_OPTIONS[self.name], *further]
        self._run("cmake", self.source, *options, cwd=folder)
        return folder

    def build(self, folder: Path) -> float:
        """Compiles and links. Returns the processor time."""
        recorder = ["bear", "--"] if self.name == "htop" else []
        before = _processor_time()
        self._run(*recorder, "make", "-j2", cwd=folder)
        return _processor_time() - before

    def builds(self, *configuration: str) -> bool:
        try:
            self.build(self.configure(*configuration))
        except subprocess.CalledProcessError:
            return False
        return True


def _processor_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def fixes() -> Iterator[Row]:
    return map(_fixed, _OPTIONS)


def _fixed(name: str) -> Row:
    project = _Project(name)
    folder = project.configure()
    building = project.build(folder)
    start = _processor_time()
    answer = json.loads(timed(COMMAND, "fix", "-i", project.source, "-p", folder, "--json").output)
    fixing = _processor_time() - start
    (WORK / f"{name}-fix.json").write_text(json.dumps(answer, indent=1))
    subprocess.run(
        ["git", "apply", "--allow-empty"], cwd=project.source, input=os.fsencode(answer["patch"]), check=True
    )
    configurations = [(compiler, kind) for compiler in _COMPILERS for kind in ("Debug", "Release")]
    if name == "htop":
        configurations.append(("GCC", "Release", "--disable-unicode"))
    failed = [" ".join(configuration) for configuration in configurations if not project.builds(*configuration)]
    before, after = answer["compiled_lines_before"], answer["compiled_lines_after"]
    return {
        "Project": name,
        "Edits proved": f"{sum(edit['result'] == 'proved' for edit in answer['edits'])} of {len(answer['edits'])}",
        "Compiled lines": f"{before:,} to {after:,} ({1 - after / before:.1%} fewer)",
        "`fix`": f"{fixing / building:.1f} builds",
        "Configurations that build": f"{len(configurations) - len(failed)} of {len(configurations)}",
        "That do not": ", ".join(failed),
    }


def precompiled_headers() -> Iterator[Row]:
    return map(_precompiled, ("leveldb", "libzmq"))


def _precompiled(name: str) -> Row:
    project = _Project(name)
    folder = project.configure()
    before, objects = project.build(folder), _objects(folder)
    answer = json.loads(timed(COMMAND, "hotspots", "-i", project.source, "-p", folder, "--json").output)
    with open(project.source / "CMakeLists.txt", "a") as lists:
        lists.writelines(f"\n{group['cmake']}\n" for group in answer["precompile"])
    folder = project.configure()
    after, now = project.build(folder), _objects(folder)
    share = sum(group["lines"] for group in answer["precompile"]) / answer["whole_build_lines"]
    return {
        "Project": name,
        "Headers": sum(len(group["headers"]) for group in answer["precompile"]),
        "Share of the lines": f"{share:.0%}",
        "Processor time": f"{before:.0f} s to {after:.0f} s ({1 - after / before:.0%} less)",
        "Same object files": f"{sum(now.get(path) == data for path, data in objects.items())} of {len(objects)}",
    }


def _objects(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*.dir/**/*.o")}
