"""Compiles one command with and without some edits, and tells whether they change the result."""

import hashlib
import os
import re
import tempfile
import threading
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from enum import Enum
from functools import cache, cached_property, lru_cache
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Literal, NamedTuple

from generator.fix.copy import Copy, Originals
from generator.fix.objects import ObjectReader, Symbols, without_time
from generator.fix.skipped import Mention, SkippedCode, definition_key
from generator.language.identifiers import spaced
from generator.output.cache import digest
from generator.problems import some_of
from generator.source.compiler import Finished, Runner, arguments_of, dropped_flags
from generator.source.database import Command
from generator.source.reader import Checkout

TIME_LIMIT = 900
_SAME_EACH_TIME = ("-g0", "-frandom-seed=0", *(f'-D__{name}__="0"' for name in ("DATE", "TIME", "TIMESTAMP")))
# C goes on without a declaration, and another build may make any of these an error.
_WARNINGS = ("-Wall", "-Wextra", "-Wundef", "-Wmissing-declarations", "-Wfatal-errors")
_OBJECT = ("-c", "-o", "object.o")
_IN_MAKE_RULE = re.compile(r"(?:\\.|[^\s\\])+")
_WARNING = re.compile(r"^(?P<place>.*?)(:\d+)?: warning: (?P<text>.*)", re.MULTILINE)
_DEFINITION = re.compile(rb"^#define (.*)", re.MULTILINE)
_LINE_MARKER = re.compile(rb'^# \d+ ".*', re.MULTILINE)

# The new text of each edited file, by its real path.
Texts = Mapping[str, bytes]


class Stage(Enum):
    """The checks, from the quickest to the slowest."""

    NAMES = "Checking the names"
    DEBUG = "Compiling for debugging"
    CODE = "Comparing object code"


class CompileJob(NamedTuple):
    """One compilation that the edits must not harm.

    A command of a database or, with a `manner` such as "alone", one made from it, which need only keep compiling.

    `watches` has the real paths of files that no command opens, whose names it must not lose. It is compiled as if the
    files in `emptied` held nothing.
    """

    command: Command
    manner: str = ""
    watches: tuple[str, ...] = ()
    emptied: tuple[str, ...] = ()

    @property
    def is_variant(self) -> bool:
        """Whether it is made from a command, and is none of the build's own."""
        return bool(self.manner)


class Refusal(NamedTuple):
    result: Literal["changes_code", "fails", "not_built"]
    reason: str


class _Compiled(NamedTuple):
    """What one run of the compiler gave.

    `code` is the object file's path. `names` has the preprocessor's words that some project file spells.
    """

    error: str
    read_the_copy: bool = True
    warnings: Mapping[tuple[str, str], str] = {}
    code: str = ""
    symbols: Symbols | None = None
    opened: Collection[str] = ()
    libraries: frozenset[str] = frozenset()
    names: frozenset[bytes] = frozenset()
    definitions: frozenset[bytes] = frozenset()


class Trial:
    """Judges edits by compiling them.

    Each compiler that runs has a copy to itself. `new_names` are the headers that an edit may include.
    """

    def __init__(self, checkout: Checkout, new_names: Collection[str], runner: Runner, scratch: str) -> None:
        self._checkout, self._files, self._runner = checkout, checkout.files, runner
        self._new_names, self._scratch = new_names, os.path.realpath(scratch)
        self._originals = Originals(checkout.files)
        self._objects = ObjectReader(runner, self._scratch)
        self._sections_digest = cache(self._objects.sections_digest)
        self.skipped = SkippedCode(checkout)
        self._free_copies: SimpleQueue[Copy] = SimpleQueue()
        self._needed: dict[Command, set[str]] = {}
        self._compiled: dict[tuple[Command, tuple[str, ...], bytes], _Compiled] = {}
        self._one_at_a_time = threading.Lock()

    def judge(self, job: CompileJob, texts: Texts, stage: Stage) -> Refusal | None:
        driver = self._checkout.drivers.of(job.command.compiler)
        if driver.is_a_stand_in:
            return Refusal("not_built", f"the compiler of {self._name(job)} is not here, and {driver.path} is another")
        if dropped := dropped_flags(job.command, driver):
            return Refusal("not_built", f"{self._name(job)} is built with {some_of(dropped)}, which was not passed on")
        if stage is Stage.NAMES:
            return None if job.emptied else self._judge_names(job, texts)
        if stage is Stage.DEBUG:
            return self._judge_debug_build(job, texts)
        return None if job.is_variant else self._judge_code(job, texts)

    def _name(self, job: CompileJob) -> str:
        return self._shown(job.command.source)

    def _shown(self, path: str) -> str:
        return self._files.shown_paths([path])[self._files.real(path)]

    def preprocessed(self, command: Command, texts: Texts) -> _Compiled:
        return self._compile(command, ("-w", "-E", "-dD"), texts)

    def _judge_names(self, job: CompileJob, texts: Texts) -> Refusal | None:
        """Whether code that no command compiles, or a test of a macro, would lose a name."""
        before, after = self.preprocessed(job.command, {}), self.preprocessed(job.command, texts)
        if before.error or after.error:  # the next stage says what that means
            return None
        skipped = self.skipped
        lost_macros = skipped.lost_macros(before.libraries, after.libraries) - after.names
        lost = (before.names - after.names) | lost_macros
        if not lost:
            return None
        for path in sorted(after.opened):
            for name, _, line in skipped.in_tests(path):
                if name in lost:
                    reason = f"{self._shown(path)}:{line} tests {name.decode()}, whose definition would be lost"
                    return Refusal("not_built", reason)
        mentions: list[Mention] = []
        for path in sorted(after.opened):
            mentions += skipped.in_skipped_branches(path)
            mentions += skipped.in_skipped_macros(path, before.definitions)
        for path in job.watches:
            mentions += skipped.in_whole_file(path)
        for name, path, line in mentions:
            if name in lost and name not in skipped.declared_in(path):
                place = f"{self._shown(path)}:{line}"
                return Refusal("not_built", f"no command compiles the code at {place}, which may need {name.decode()}")
        return None

    def _judge_debug_build(self, job: CompileJob, texts: Texts) -> Refusal | None:
        """Judges a build without optimising and with assertions, which needs more than the build at hand may show."""
        flags = _for_debugging(job)
        emptied = dict.fromkeys(job.emptied, b"")
        after = self._compile(job.command, flags, {**texts, **emptied})
        if job.is_variant and not (after.error or after.warnings):
            return None
        before = self._compile(job.command, flags, emptied)
        if before.error:
            return None
        return self._judge_messages(job, before, after) or self._judge_needed_symbols(job, before, after)

    def _judge_code(self, job: CompileJob, texts: Texts) -> Refusal | None:
        name, command = self._name(job), job.command
        before = self._compile(command, _OBJECT, {})
        if before.error:
            return Refusal("not_built", f"{name} does not compile as it is: {before.error}")
        after = self._compile(command, _OBJECT, texts)
        if refusal := self._judge_messages(job, before, after):
            return refusal
        if not self._is_same_code(job, before, after):
            if _is_optimised(command):
                return Refusal("changes_code", f"{name} compiles to other code")
            if refusal := self._judge_unoptimised(job, texts, before, after):
                return refusal
        return self._judge_offered_symbols(job, _for_debugging(job), texts)

    def _judge_unoptimised(self, job: CompileJob, texts: Texts, before: _Compiled, after: _Compiled) -> Refusal | None:
        """Judges an unoptimised build whose bytes differ. Unused functions and constants are written out there too, so
        that may be harmless.
        """
        name, flags = self._name(job), (*_OBJECT, "-O1", "-U__OPTIMIZE__")
        optimised, edited = self._compile(job.command, flags, {}), self._compile(job.command, flags, texts)
        if optimised.error:
            return Refusal("not_built", f"{name} compiles to other bytes, and cannot be optimised: {optimised.error}")
        if edited.error or not self._is_same_code(job, optimised, edited):
            return Refusal("changes_code", f"{name} compiles to other code")
        if not (before.symbols and after.symbols):
            return Refusal("not_built", f"{name} compiles to other bytes, and no `nm` here can read its symbols")
        return self._judge_needed_symbols(job, before, after) or self._judge_offered_symbols(job, _OBJECT, texts)

    def _judge_messages(self, job: CompileJob, before: _Compiled, after: _Compiled) -> Refusal | None:
        name, manner = self._name(job), f" {job.manner}".rstrip()
        if after.error:
            return Refusal("fails", f"{name} no longer compiles{manner}: {after.error}")
        if not after.read_the_copy and not job.is_variant:
            return Refusal("not_built", f"for {name}, the compiler did not read the edited copy")
        new = [warning for key, warning in after.warnings.items() if key not in before.warnings]
        return Refusal("fails", f"{name} gets a new warning{manner}: {new[0]}") if new else None

    def _judge_needed_symbols(self, job: CompileJob, before: _Compiled, after: _Compiled) -> Refusal | None:
        if before.symbols and after.symbols and (new := after.symbols.needed - before.symbols.needed):
            return Refusal("changes_code", f"without optimising, {self._name(job)} would need the symbol {min(new)}")
        return None

    def _judge_offered_symbols(self, job: CompileJob, flags: tuple[str, ...], texts: Texts) -> Refusal | None:
        before, after = self._compile(job.command, flags, {}), self._compile(job.command, flags, texts)
        if not before.symbols or not after.symbols or before.symbols.offered <= after.symbols.offered:
            return None
        with self._one_at_a_time:
            missed = (before.symbols.offered - after.symbols.offered) & self._needed_by_any_source
        if missed:
            return Refusal("changes_code", f"{self._name(job)} would lose the symbol {min(missed)}, which others use")
        return None

    @cached_property
    def _needed_by_any_source(self) -> set[str]:
        """The symbols that any object file needs. This takes a whole build, and is seldom asked for."""
        needed: set[str] = set()
        for command, answer in self._checkout.answers.items():
            if not answer.error and not command.checks_a_header:
                symbols = self._compile(command, _for_debugging(CompileJob(command)), {}).symbols
                needed.update(symbols.needed if symbols else ())
        return needed

    def _compile(self, command: Command, flags: tuple[str, ...], texts: Texts) -> _Compiled:
        key = command, flags, digest([(os.fsencode(path), text) for path, text in sorted(texts.items())])
        if key not in self._compiled:
            copy = self._free_copy()
            try:
                self._compiled[key] = self._compile_in(copy, self._files.with_forced_paths(command), flags, texts)
            except OSError as error:
                return _Compiled(f"it cannot be copied or run: {error}".replace(copy.top, ""))
            self._free_copies.put(copy)
        return self._compiled[key]

    def _free_copy(self) -> Copy:
        with suppress(Empty):
            return self._free_copies.get_nowait()
        return Copy(self._originals, tempfile.mkdtemp(dir=self._scratch))

    def _compile_in(self, copy: Copy, command: Command, flags: tuple[str, ...], texts: Texts) -> _Compiled:
        for path in self._files_for(command):
            copy.provide(path)
        driver = self._checkout.drivers.of(command.compiler)
        arguments = arguments_of(command, driver, self._originals.from_top)
        arguments += [
            *_SAME_EACH_TIME,
            *_WARNINGS,
            *_without_errors(command.warnings),
            "-MD",
            "-MF",
            "opened.d",
            *flags,
        ]
        with copy.edited(texts):
            finished = self._runner.run(arguments, copy.top, TIME_LIMIT, TMPDIR=copy.top)
        start = self._originals.from_top(self._files.tree.repository) + os.sep
        if finished.error:
            return _Compiled(finished.error.replace(start, ""))
        opened = _opened(copy.top)
        in_copy = {path.removeprefix(copy.top) for path in opened if path.startswith(copy.top)}
        in_copy = {path for path in self._checkout.real.values() if os.path.splitdrive(path)[1] in in_copy}
        compiled = _Compiled("", read_the_copy=bool(in_copy & texts.keys()) and opened.isdisjoint(texts))
        if "-E" in flags:
            libraries = frozenset(path for path in opened if not path.startswith(copy.top) and os.path.isfile(path))
            return self._with_names(compiled._replace(opened=in_copy, libraries=libraries), finished)
        compiled = compiled._replace(warnings=_warnings(finished.said.replace(start, "")))
        if "-c" not in flags:
            return compiled
        code = self._kept(os.path.join(copy.top, "object.o"))
        return compiled._replace(code=code, symbols=self._objects.symbols(driver.path, code))

    def _kept(self, object_file: str) -> str:
        """Moves an object file to a name made from its bytes, so that equal objects have equal paths."""
        data = without_time(Path(object_file).read_bytes())
        kept = os.path.join(self._scratch, f"{hashlib.sha256(data).hexdigest()}.o")
        os.replace(object_file, kept)
        return kept

    def _is_same_code(self, job: CompileJob, before: _Compiled, after: _Compiled) -> bool:
        if before.code == after.code:
            return True
        compiler = self._checkout.drivers.of(job.command.compiler).path
        sections = self._sections_digest(compiler, before.code)
        return bool(sections) and sections == self._sections_digest(compiler, after.code)

    def _files_for(self, command: Command) -> set[str]:
        if command not in self._needed:
            self._needed[command] = self._originals.needed_by(command, self._further_names)
        return self._needed[command]

    @cached_property
    def _further_names(self) -> set[str]:
        """The headers that no project file's text shows: new ones, and those of macros, probes and libraries."""
        lookups = set().union(*(answer.lookups for answer in self._checkout.answers.values()))
        names = set(self._new_names)
        for lookup in lookups:
            written = self._files.outline(lookup.includer).directives.includes if lookup.place is not None else []
            is_written = lookup.place is not None and written[lookup.place].name
            if not is_written and lookup.spelling != '""':
                names.add(lookup.spelling[1:-1])
        return names

    def _with_names(self, compiled: _Compiled, finished: Finished) -> _Compiled:
        text = _LINE_MARKER.sub(b"", finished.output)
        definitions = frozenset(map(definition_key, _DEFINITION.findall(text))) & self._project_definitions
        return compiled._replace(names=self._project_words.intersection(spaced(text).split()), definitions=definitions)

    @cached_property
    def _project_words(self) -> frozenset[bytes]:
        readable = (path for path in self._checkout.real.values() if path not in self._files.unreadable)
        return frozenset(word for path in readable for word in set(spaced(self._files.data(path)).split()))

    @cached_property
    def _project_definitions(self) -> frozenset[bytes]:
        lines = (line for path in self._checkout.real.values() for line in self._files.scan(path).lines)
        return frozenset(definition_key(line.rest) for line in lines if line.keyword == "define")


def _is_optimised(command: Command) -> bool:
    levels = [flag for flag in command.flags if re.fullmatch(r"-O(\d*|s|z|g|fast)", flag)]
    return bool(levels) and levels[-1] != "-O0"


def _for_debugging(job: CompileJob) -> tuple[str, ...]:
    """The flags that turn a job into a debug build. One that is such already gets none, so that it is not compiled
    twice.
    """
    flags: tuple[str, ...] = ("-fsyntax-only",) if job.is_variant else _OBJECT
    if _is_optimised(job.command):
        flags += ("-O0",)
    if any(macro.startswith("-DNDEBUG") for macro in job.command.macros):
        flags += ("-UNDEBUG",)
    return flags


def _without_errors(flags: Iterable[str]) -> list[str]:
    """The flags, changed so that warnings stay warnings and can be compared."""
    kept = (flag for flag in flags if flag not in ("-Werror", "-w"))
    return [
        flag.replace("-Werror=", "-W").replace("-Werror-", "-W").replace("-pedantic-errors", "-pedantic")
        for flag in kept
    ]


def _warnings(said: str) -> dict[tuple[str, str], str]:
    """A compiler's warnings, by their place and their words. A header may come to be reached by another path, so only
    its name counts.
    """
    return {(os.path.basename(found["place"]), found["text"]): found[0] for found in _WARNING.finditer(said)}


_real = lru_cache(maxsize=65_536)(os.path.realpath)


def _opened(top: str) -> set[str]:
    """The real paths in the rule that -MD wrote."""
    rule = os.fsdecode(Path(top, "opened.d").read_bytes()).replace("$$", "$")
    names = (re.sub(r"\\([ #])", r"\1", name) for name in _IN_MAKE_RULE.findall(rule))
    return {_real(os.path.join(top, name)) for name in names}
