"""Which tests are skipped on Windows, real or under Wine, and why.

A test is skipped only for what the system lacks, never for a fault of includemap's. Most need no entry here:
`skip_what_is_missing` notices when a test itself starts a missing program, or makes a link or a shell script.
"""

import ctypes.util
import os
import shutil
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest

_symlink = os.symlink

# These are not even imported.
_WHOLE_MODULES = {
    "tests/browser": "browser: these run on Linux only",
    "tests/cli/test_console.py": "POSIX only: pseudo-terminals",
}


class Need(NamedTuple):
    """What some tests need. In `tests`, a pattern matches the start of a test's id, after `tests/`."""

    reason: str
    tests: list[str]
    is_met: Callable[[], bool] = lambda: False


def _program(name, tests):
    return Need(f"missing program: {name}", tests, lambda: bool(shutil.which(name)))


@cache
def _has_real_gcc():
    return bool(shutil.which("gcc")) and b"clang" not in subprocess.check_output(["gcc", "--version"])


@cache
def _has_links():
    """Windows needs a privilege for them. Wine reports success, and makes none."""
    with tempfile.TemporaryDirectory() as folder:
        link = Path(folder, "link")
        try:
            _symlink("target", link)
        except OSError:
            return False
        return link.is_symlink()


_NEEDS = [
    Need(
        "POSIX only: signals",
        [
            "fix/test_fix.py::test_an_interrupted_run_leaves_nothing",
            "output/test_rebuilds.py::test_a_stopped_build_leaves_the_old_site_whole",
            "output/test_rebuilds.py::test_a_dead_worker_is_an_error",
        ],
    ),
    Need(
        "POSIX only: file names and modes",
        [
            "doxygen/test_bad_input.py::test_a_file_name_that_is_not_utf_8",
            "patch/test_added_pictures.py::test_a_name_in_a_heading_stays_text",
            "source/test_source_folder.py::test_odd_names_and_values",
        ],
    ),
    Need("POSIX only: shell scripts", ["project/test_manual.py", "project/test_installing.py"]),
    Need(
        "POSIX only: Linux's headers, macros and ELF objects",
        [
            "fix/test_fix.py::test_a_header_that_compiled_alone_still_does",
            "fix/test_fix.py::test_code_that_no_command_takes_may_need_a_library",
            "fix/test_other_builds.py::test_only_the_headers_that_are_needed_are_carried_over",
            "fix/test_own_build.py::test_all_else_in_an_object_makes_a_difference",
            "fix/test_own_build.py::test_the_order_of_sections_makes_no_difference",
            "source/test_verdicts.py::test_the_compiler_vouches_only_for_its_own_configuration*another platform",
        ],
    ),
    Need(
        "missing program: GCC itself",
        [
            "fix/test_own_build.py::test_a_weak_symbol_that_another_source_needs_stays",
            "language/test_scanner_fuzz.py::test_it_sees_the_includes_that_the_compiler_sees",
            "source/test_database_shapes.py::test_bazels_extractor_lists_headers*gcc",
            "source/test_flags.py::test_specs_reach_only_a_trusted_compiler",
        ],
        _has_real_gcc,
    ),
    Need(
        "missing program: the Cairo library",
        ["draw/test_exports.py::test_a_converter_draws_light_boxes"],
        lambda: bool(ctypes.util.find_library("cairo-2") or ctypes.util.find_library("libcairo-2")),
    ),
    _program("nm", ["fix/test_own_build.py::test_a_definition_that_only_unoptimised_code_calls_stays"]),
    _program("arm-none-eabi-gcc", ["source/test_build_tools.py::test_a_cross_compiler"]),
    _program("doxygen", ["source/test_doxyfile.py"]),
]

# Under Wine, every process and every file costs many times as much. With QUICK set, these tests are skipped,
_SLOW = [
    "advice/test_compiled_lines.py::test_a_heavy_library_in_a_common_header_comes_first",
    "advice/test_compiled_lines.py::test_a_saving_is_what_the_compiler_stops_reading",
    "builds/test_random_",
    "source/test_random_trees.py",
    "source/test_large_trees.py",
    "source/test_last_reading.py::test_any_edit_gives_the_graph_and_warnings_of_a_run_with_no_cache",
]
# and these run only the first of their cases.
_SLOW_CASES = ["advice/", "builds/", "doxygen/", "fix/", "output/", "patch/", "site/", "source/"]


class _SkippedModule(pytest.File):
    def collect(self):
        pytest.skip(_reason_for_module(self.nodeid))


def _reason_for_module(name):
    return next((reason for start, reason in _WHOLE_MODULES.items() if name.startswith(start)), None)


def pytest_pycollect_makemodule(module_path, parent):
    if _reason_for_module(module_path.relative_to(parent.config.rootpath).as_posix()):
        return _SkippedModule.from_parent(parent, path=module_path)
    return None


def _matching(items, patterns):
    return [item for item in items if any(fnmatchcase(item.nodeid, f"tests/{pattern}*") for pattern in patterns)]


def _slow(items):
    first_cases = {}
    for item in _matching(items, _SLOW_CASES):
        if first_cases.setdefault(item.function, item) is not item:
            yield item
    yield from _matching(items, _SLOW)


def pytest_collection_modifyitems(items):
    for need in _NEEDS:
        if not need.is_met():
            for item in _matching(items, need.tests):
                item.add_marker(pytest.mark.skip(reason=need.reason))
    if os.environ.get("QUICK"):
        for item in _slow([item for item in items if not item.get_closest_marker("skip")]):
            item.add_marker(pytest.mark.skip(reason="slow under Wine: `make test-windows QUICK=` runs these"))


def _skip_if_a_test_asked(reason):
    """The asker is the nearest caller outside Python's own library. It may also be includemap, or pytest."""
    modules = (frame.f_globals["__name__"] for frame, _ in traceback.walk_stack(sys._getframe()))
    packages = (module.partition(".")[0] for module in modules if module != __name__)
    if next(package for package in packages if package not in sys.stdlib_module_names) == "tests":
        pytest.skip(reason)


@pytest.fixture(autouse=True, scope="session")
def skip_what_is_missing():
    """What includemap itself calls is left alone, and so fails as it would for a user."""
    start, chmod = subprocess.Popen.__init__, Path.chmod

    def checked_start(process, args, *more, **options):
        name = "" if isinstance(args, str) else str(args[0])
        if name == "sh":
            _skip_if_a_test_asked("POSIX only: shell scripts")
        try:
            start(process, args, *more, **options)
        except FileNotFoundError:
            if name and not os.path.dirname(name):
                _skip_if_a_test_asked(f"missing program: {name}")
            raise

    def checked_chmod(path, mode, **options):
        if path.is_file() and path.read_bytes().startswith(b"#!/bin/sh"):
            _skip_if_a_test_asked("POSIX only: shell scripts")
        chmod(path, mode, **options)

    def checked_symlink(*arguments, **options):
        if not _has_links():
            _skip_if_a_test_asked("POSIX only: symbolic links")
        _symlink(*arguments, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(subprocess.Popen, "__init__", checked_start)
        patch.setattr(Path, "chmod", checked_chmod)
        patch.setattr(os, "symlink", checked_symlink)
        patch.setattr(os, "mkfifo", lambda path: pytest.skip("POSIX only: named pipes"), raising=False)
        yield


def _follow_cache_variable(event, arguments):
    """Tests choose a cache with XDG_CACHE_HOME. On Windows, platformdirs reads another variable."""
    if event == "os.putenv" and arguments[0] == "XDG_CACHE_HOME":
        os.environ["WIN_PD_OVERRIDE_LOCAL_APPDATA"] = arguments[1]


def pytest_configure():
    sys.addaudithook(_follow_cache_variable)
