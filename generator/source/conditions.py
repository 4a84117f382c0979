"""Decides, without a compiler, which of a file's includes are certainly taken, whatever includes that file."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from generator.graph.clashes import is_system_name
from generator.graph.components import components
from generator.read.directives import INCLUDING, Line, condition_of
from generator.source.expression import UNDEFINED, UNKNOWN, Macro, evaluate
from generator.source.scan import Scan

_DEFINITION = re.compile(r"([\w$]+)(\()?\s*(.*)")
_WORD = re.compile(r"[A-Za-z_$][\w$]*")
# Reserved names, those that compilers define all the same, and the families of the C and POSIX headers.
_NOT_THE_PROJECTS = re.compile(
    r"_[_A-Z].*|linux|unix|i386|sun|sparc|mips|vax|WIN(32|64|NT)|NULL|W?EOF|BUFSIZ|NAN|INFINITY|HUGE_VAL.?|"
    r"assert|errno|offsetof|bool|true|static_assert|align(as|of)|noreturn|thread_local|complex|std(in|out|err)|va_\w+|"
    r"E(?!NABLE|XPERIMENT|XTRA|XPORT|MBED)[A-Z2]{2,14}|SIG[A-Z12]{2,7}|(PRI|SCN)[a-zX]\w+|\w*ENDIAN|BYTE_ORDER|MAXPATHLEN|"
    r"[A-Z\d_]+_(MAX|MIN|BIT|WIDTH)|U?INT\w+_C|(FLT|L?DBL|FE|FP|LC|M|O|F|S|SA|SO|AF|PF|IP|IPV6|TCP|MSG|MAP|MADV|PROT|"
    r"SEEK|SOCK|SYS|CLOCK|RLIMIT|RTLD|PTHREAD|POSIX|ATOMIC|EXIT|TARGET_OS)_\w+"
)


class Lead(NamedTuple):
    """Where an include line leads: certainly to one file, or to any of some. `unseen` if perhaps to none of them."""

    certain: str | None
    possible: Sequence[str]
    unseen: bool


def given_macros(flags: Iterable[str]) -> dict[str, Macro]:
    """From -D and -U flags, of which the last wins."""
    found = {}
    for flag in flags:
        name, has_value, value = flag[2:].partition("=")
        body = None if "(" in name else value if has_value else "1"
        found[name.partition("(")[0]] = Macro(True, body) if flag.startswith("-D") else UNDEFINED
    return found


def _defined_by(line: Line) -> tuple[str, Macro] | None:
    if line.keyword in ("define", "undef") and (found := _DEFINITION.match(line.rest)):
        return found[1], UNDEFINED if line.keyword == "undef" else Macro(True, None if found[2] else found[3])
    if line.keyword == "pragma" and line.rest.startswith("pop_macro"):
        return next(iter(_WORD.findall(line.rest)[1:]), ""), UNKNOWN
    return None


def _either(one: Macro, other: Macro) -> Macro:
    return one if one == other else Macro(one.defined if one.defined == other.defined else None)


class Definitions:
    """All that the project does to each macro, under any condition."""

    def __init__(self, scans: Mapping[str, Scan], externals: Iterable[str]) -> None:
        self.owners: dict[str, set[str]] = defaultdict(set)
        self.values: dict[str, set[Macro]] = defaultdict(set)
        self.tested: set[str] = set()
        for path, scan in scans.items():
            for line in scan.lines:
                if found := _defined_by(line):
                    self.owners[found[0]].add(path)
                    self.values[found[0]].add(found[1])
                elif line.keyword.startswith(("if", "elif")) or (
                    line.keyword in INCLUDING and line.rest[0] not in '"<'
                ):
                    guard = scan.directives.guard
                    self.tested.update(() if guard and guard.line == line.number else _WORD.findall(line.rest))
        self.tested = self._with_their_words(self.tested)
        # A macro that is defined only if it is not yet invites another value.
        pairs = (pair for scan in scans.values() for pair in pairwise(scan.lines) if pair[0].keyword.startswith("if"))
        self._defaults = {found[0] for test, line in pairs if (found := _defined_by(line)) and found[0] in test.rest}
        # <zlib.h> may define ZLIB_VERNUM, and <boost/config.hpp> BOOST_MSVC.
        self._libraries = {re.split(r"[/._]", name)[0].upper() for name in externals if not is_system_name(name)}

    def _with_their_words(self, names: set[str]) -> set[str]:
        for name in (waiting := list(names)):
            words = {word for macro in self.values.get(name, ()) for word in _WORD.findall(macro.body or "")}
            waiting += words - names
            names |= words
        return names

    def may_name_more(self, text: str) -> bool:
        """Whether `#include text` may mean headers besides those that a macro is plainly defined as."""
        if text in self._defaults:
            return True
        bodies = [macro.body or "" for macro in self.values.get(text, ()) if macro.defined]
        if bodies and all(body.startswith(('"', "<")) for body in bodies):
            return False
        return any(len(self.values.get(name, ())) > 1 for name in self._with_their_words(set(_WORD.findall(text))))

    def may_come_from_outside(self, name: str) -> bool:
        return bool(_NOT_THE_PROJECTS.fullmatch(name)) or ("_" in name and name.partition("_")[0] in self._libraries)


class Outcome(NamedTuple):
    """`taken` has the line of each include that is certainly taken, with what a macro in its place stands for.

    `before` and `maybe` are sets of the files that define a tested macro: those that have certainly, or possibly,
    been read by the end. `unseen` if a header that we could not read may have been.
    """

    taken: dict[int, str]
    macros: dict[str, Macro]
    before: int
    maybe: int
    unseen: bool


def decide(
    scans: Mapping[str, Scan],
    leads: Mapping[str, Mapping[int, Lead]],
    definitions: Definitions,
    given: Mapping[str, Macro],
) -> dict[str, Outcome]:
    """`leads` has each include of each file, by its line."""
    paths = list(leads)
    number = {path: place for place, path in enumerate(paths)}
    owning = {path for name in definitions.tested for path in definitions.owners.get(name, ())}
    bit = {path: 1 << place for place, path in enumerate(sorted(owning))}
    heads = [[number[head] for lead in leads[path].values() for head in lead.possible] for path in paths]
    done: dict[str, Outcome] = {}
    for cycle in components(heads):
        # Of another file in the same cycle, any part may have been read.
        below = [done[paths[head]] for node in cycle for head in heads[node] if paths[head] in done]
        maybe = sum(bit.get(paths[node], 0) for node in cycle)
        for outcome in below:
            maybe |= outcome.maybe
        done |= {
            paths[node]: _File(paths[node], scans, definitions, given, done, bit, maybe).run(leads[paths[node]])
            for node in cycle
        }
    return done


class _File:
    """One pass over a file's directives."""

    def __init__(
        self,
        path: str,
        scans: Mapping[str, Scan],
        definitions: Definitions,
        given: Mapping[str, Macro],
        done: Mapping[str, Outcome],
        bit: Mapping[str, int],
        maybe: int,
    ) -> None:
        self._path, self._scans, self._definitions, self._given = path, scans, definitions, given
        self._done, self._bit, self._maybe = done, bit, maybe
        self._own: dict[str, Macro] = {}
        self._before, self._unseen = 0, False

    def run(self, leads: Mapping[int, Lead]) -> Outcome:
        taken = {}
        # For each open #if: whether its branch is taken, and whether a later one may still be.
        groups: list[tuple[bool | None, bool | None]] = [(True, False)]
        for line in self._scans[self._path].lines:
            active, waiting = groups[-1]
            if line.keyword.startswith("if"):
                groups.append(self._branch(active, line))
            elif line.keyword.startswith("el") and len(groups) > 1:
                groups[-1] = self._branch(waiting, line)
            elif line.keyword == "endif" and len(groups) > 1:
                groups.pop()
            elif active is not False and (lead := leads.get(line.number)):
                if active:
                    taken[line.number] = self._spelling(line.rest)
                self._include(lead, active)
            elif active is not False and (found := _defined_by(line)) and found[0] in self._definitions.tested:
                self._own[found[0]] = found[1] if active else _either(self._macro(found[0]), found[1])
        guard = self._scans[self._path].directives.guard
        # Another file with the same guard may keep this one from being read.
        is_read = not guard or len(self._definitions.owners[guard.macro]) == 1
        before = self._before | self._bit.get(self._path, 0) if is_read else 0
        return Outcome(taken, self._own, before, self._maybe, self._unseen)

    def _branch(self, reached: bool | None, line: Line) -> tuple[bool | None, bool | None]:
        if reached is False:
            return False, False
        holds = True if self._is_guard(line) else evaluate(condition_of(line), self._macro)
        return (None, None) if holds is None else (holds and reached, not holds and reached)

    def _is_guard(self, line: Line) -> bool:
        guard = self._scans[self._path].directives.guard
        if not guard or guard.line != line.number or guard.macro in self._given:
            return False
        return guard.is_plain or len(self._definitions.owners[guard.macro]) == 1

    def _include(self, lead: Lead, active: bool | None) -> None:
        self._unseen |= lead.unseen or any(self._done[path].unseen for path in lead.possible if path in self._done)
        if active and lead.certain and lead.certain in self._done:
            self._before |= self._done[lead.certain].before

    def _spelling(self, text: str) -> str:
        seen = set()
        while text not in seen and _WORD.fullmatch(text) and (body := self._macro(text).body):
            seen.add(text)
            text = body
        return text

    def _macro(self, name: str) -> Macro:
        if name in ("true", "false") and not self._path.endswith(".c"):
            return Macro(None, str(int(name == "true")))
        others = self._definitions.owners.get(name, set()) - {self._path}
        if name in self._own:
            is_safe = not any(self._bit.get(path, 0) & self._maybe for path in others)
            return self._own[name] if is_safe else self._despite_others(name, self._own[name])
        read = [path for path in others if self._bit.get(path, 0) & self._before]
        known = [self._done[path].macros[name] for path in sorted(read) if name in self._done[path].macros]
        if len(others) == 1 and read and self._scans[read[0]].directives.once:
            others = set()
            if known:
                return known[0]
        if known:
            return self._despite_others(name, next((macro for macro in known if macro.defined), UNKNOWN))
        if name in self._given:
            return self._given[name]
        return UNKNOWN if others or self._unseen or self._definitions.may_come_from_outside(name) else UNDEFINED

    def _despite_others(self, name: str, macro: Macro) -> Macro:
        """What still holds, whichever of the project's definitions ran last."""
        for other in self._definitions.values[name]:
            macro = _either(macro, other)
        return macro
