"""Compiles in copies of the project, and tells whether some edits change the result."""

import hashlib
import os
import re
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Literal, NamedTuple

from generator.files import MEGABYTE, is_below
from generator.source.compiler import Runner, arguments_of
from generator.source.database import Command
from generator.source.drivers import Drivers
from generator.source.files import Files
from generator.source.tree import NEVER_INCLUDED, is_code

TIME_LIMIT = 900
# Without optimising, unused inline functions are emitted, and the bytes differ for no reason that matters.
_SAME_EACH_TIME = ("-O1", "-g0", "-frandom-seed=0", *(f'-D__{name}__="0"' for name in ("DATE", "TIME", "TIMESTAMP")))
# C goes on without a declaration, and a build with -Werror would not.
_WARNINGS = ("-Wall", "-Wextra", "-Wundef", "-Wmissing-declarations", "-Wfatal-errors")
_IN_MAKE_RULE = re.compile(r"(?:\\.|[^\s\\])+")
_WARNING = re.compile(r".*: warning: .*")
_ABSOLUTE_INCLUDE = re.compile(rb'(#[ \t]*include[ \t]*")(/[^"\n]+)')


class Job(NamedTuple):
    """A command. With a `header`, its flags are used to check that header alone."""

    command: Command
    header: str | None = None


class Refusal(NamedTuple):
    result: Literal["changes_code", "fails", "not_built"]
    reason: str


class _Compiled(NamedTuple):
    error: str
    code: bytes
    warnings: list[str]
    read_the_copy: bool


class Trial:
    """Each compiler has a copy to itself. Paths start at its top, so no object file tells one copy from another."""

    def __init__(self, files: Files, drivers: Drivers, runner: Runner, scratch: str) -> None:
        self._drivers = drivers
        self._files, self._runner, self._scratch = files, runner, os.path.realpath(scratch)
        self._roots = [files.tree.repository, *files.build_folders]
        self._idle_copies: SimpleQueue[str] = SimpleQueue()
        self._before: dict[tuple[Job, bool], _Compiled] = {}

    def judge(self, job: Job, texts: Mapping[str, bytes], quickly: bool) -> Refusal | None:
        """`texts` has each edited file, by its real path. To judge `quickly` is to make no object code."""
        name = self._files.shown_paths([path := job.header or job.command.source]).get(self._files.real(path), path)
        if (driver := self._drivers.of(job.command.compiler)).is_a_stand_in:
            return Refusal("not_built", f"the compiler of {name} is not here, and {driver.path} cannot vouch for it")
        quickly = quickly or bool(job.header)
        after = self._compile(job, texts, quickly)
        if quickly and not after.error and not after.warnings and not job.header:
            return None
        if (job, quickly) not in self._before:
            self._before[job, quickly] = self._compile(job, {}, quickly)
        if (before := self._before[job, quickly]).error:
            return None if quickly else Refusal("not_built", f"{name} does not compile as it is: {before.error}")
        if after.error:
            return Refusal("fails", f"{name} no longer compiles{' alone' * bool(job.header)}: {after.error}")
        if not after.read_the_copy:
            return Refusal("not_built", f"for {name}, the compiler did not read the edited copy")
        if len(after.warnings) > len(before.warnings):
            known = {warning.partition("warning:")[2] for warning in before.warnings}
            new = (warning for warning in after.warnings if warning.partition("warning:")[2] not in known)
            return Refusal("fails", f"{name} gets a new warning: {next(new, after.warnings[-1])}")
        return None if after.code == before.code else Refusal("changes_code", f"{name} compiles to other code")

    def _in_copy(self, path: str) -> str:
        """From the top of a copy."""
        for whole in (os.path.normpath(path), os.path.realpath(path)):
            if any(is_below(whole, root) for root in self._roots):
                return "." + os.path.splitdrive(whole)[1]
        return path

    def _compile(self, job: Job, texts: Mapping[str, bytes], quickly: bool) -> _Compiled:
        top, command = self._copy(), job.command
        command = self._files.with_forced_paths(command)
        if job.header:
            is_c = command.source.endswith(".c") and "++" not in command.compiler
            command = command._replace(source=job.header, language="c" if is_c else "c++")
        is_optimised = next((flag for flag in reversed(command.flags) if flag[:2] == "-O"), "-O0") != "-O0"
        output = ("-fsyntax-only",) if quickly else ("-c", "-o", "object.o")
        flags = [*_SAME_EACH_TIME, *_WARNINGS, *_as_warnings(command.warnings), "-MD", "-MF", "opened.d", *output]
        flags += ["-U__OPTIMIZE__"] * (not is_optimised)
        flags += ["-UNDEBUG"] * quickly  # what an assertion needs must stay too
        for path, text in texts.items():
            Path(top, self._in_copy(path)).unlink()
            Path(top, self._in_copy(path)).write_bytes(text)
        done = self._runner.run(
            [*arguments_of(command, self._drivers.of(command.compiler), self._in_copy), *flags],
            top,
            TIME_LIMIT,
            TMPDIR=top,
        )
        code = b"" if quickly or done.error else hashlib.sha256(Path(top, "object.o").read_bytes()).digest()
        rule = "" if done.error else os.fsdecode(Path(top, "opened.d").read_bytes()).replace("$$", "$")
        opened = _identities(top, (re.sub(r"\\([ #])", r"\1", path) for path in _IN_MAKE_RULE.findall(rule)))
        copies, originals = _identities(top, map(self._in_copy, texts)), _identities(top, texts)
        for path in texts:
            Path(top, self._in_copy(path)).unlink()
            Path(top, self._in_copy(path)).symlink_to(path)
        self._idle_copies.put(top)
        start = self._in_copy(self._files.tree.repository) + os.sep
        warnings = [warning.replace(start, "") for warning in _WARNING.findall(done.said)]
        read_the_copy = bool(opened & copies) and not opened & originals
        return _Compiled(done.error.replace(start, ""), code, warnings, read_the_copy)

    def _copy(self) -> str:
        with suppress(Empty):
            return self._idle_copies.get_nowait()
        top = tempfile.mkdtemp(dir=self._scratch)
        for root in self._roots:
            self._mirror(root, os.path.join(top, self._in_copy(root)), top)
        return top

    def _mirror(self, folder: str, copy: str, top: str) -> None:
        """Folders are real, so that `..` stays inside. Files are links, until one is edited."""
        os.makedirs(copy, exist_ok=True)
        with suppress(OSError):
            entries = {entry.name: entry for entry in os.scandir(folder) if entry.path != self._scratch}
            for name in entries.keys() - NEVER_INCLUDED(folder, list(entries)):
                entry, place = entries[name], os.path.join(copy, name)
                with suppress(OSError):
                    if entry.is_symlink():
                        os.symlink(os.path.join(top, self._in_copy(os.path.realpath(entry))), place)
                    elif entry.is_dir():
                        self._mirror(entry.path, place, top)
                    elif not self._redirected(entry.path, place):
                        os.symlink(entry.path, place)

    def _redirected(self, path: str, place: str) -> bool:
        """A unity source or a precompiled header names the code by absolute paths, which would lead out of the copy."""
        if path in self._files.listed or not is_code(path) or os.path.getsize(path) > MEGABYTE:
            return False

        def relative(found: re.Match[bytes]) -> bytes:
            target = os.fsdecode(found[2])
            inside = self._in_copy(target) != target
            return found[1] + os.fsencode(os.path.relpath(target, os.path.dirname(path))) if inside else found[0]

        Path(place).write_bytes(_ABSOLUTE_INCLUDE.sub(relative, Path(path).read_bytes()))
        return True


def _as_warnings(flags: Iterable[str]) -> list[str]:
    """Without those that silence a warning, or make it an error."""
    enabling = (flag for flag in flags if flag.startswith("-W") and flag != "-Werror" and not flag.startswith("-Wno-"))
    return [flag.replace("-Werror=", "-W") for flag in enabling]


def _identities(top: str, paths: Iterable[str]) -> set[tuple[int, int]]:
    """The same for a file under any name. An edited file is the copy's own, and any other a link to the user's."""
    found = set()
    for path in paths:
        with suppress(OSError):
            stat = os.stat(os.path.join(top, path))
            found.add((stat.st_dev, stat.st_ino))
    return found
