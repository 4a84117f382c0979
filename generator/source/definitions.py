"""All that a project does to the macros on which its includes depend. Any other macro is never looked at."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import msgspec

from generator.language.directives import INCLUDING, Guard, Line, defined_name, with_their_conditionals
from generator.model.bitset import only
from generator.model.paths import is_system_name
from generator.output.cache import load_cached, save_cached
from generator.source.expressions import UNDEFINED, UNKNOWN, Macro
from generator.source.files import Files
from generator.source.outline import Outline, hashes_in, name_hash

_TOPIC = "tested-macros"
WORD = re.compile(r"(?!\d)[\w$]+")
_NOT_THE_PROJECTS = re.compile(
    r"""_[_A-Z].*                                                    # reserved
      | linux | unix | i386 | sun | sparc | mips | vax | WIN(32|64|NT)    # not reserved, and defined all the same
      | NULL | W?EOF | BUFSIZ | NAN | INFINITY | HUGE_VAL.? | assert | errno | offsetof | bool | true
      | static_assert | align(as|of) | noreturn | thread_local | complex | std(in|out|err) | va_\w+
      | E(?!NABLE|XPERIMENT|XTRA|XPORT|MBED)[A-Z2]{2,14}             # ENOENT
      | SIG[A-Z12]{2,7} | (PRI|SCN)[a-zX]\w+ | \w*ENDIAN | BYTE_ORDER | MAXPATHLEN
      | [A-Z\d_]+_(MAX|MIN|BIT|WIDTH) | U?INT\w+_C
      | (FLT|L?DBL|FE|FP|LC|M|O|F|S|SA|SO|AF|PF|IP|IPV6|TCP|MSG|MAP|MADV|PROT)_\w+
      | (SEEK|SOCK|SYS|CLOCK|RLIMIT|RTLD|PTHREAD|POSIX|ATOMIC|EXIT|TARGET_OS)_\w+
    """,
    re.VERBOSE,
)


def given_macros(flags: Iterable[str]) -> dict[str, Macro]:
    """The macros that some -D and -U flags give. The last flag wins."""
    found = {}
    for flag in flags:
        head, has_value, value = flag[2:].partition("=")
        name, has_parameters, _ = head.partition("(")
        if flag.startswith("-U"):
            found[name] = UNDEFINED
        elif has_parameters:
            found[name] = Macro(defined=True)
        else:
            found[name] = Macro(defined=True, body=value if has_value else "1")
    return found


def macro_after(line: Line, name: str) -> Macro:
    """What a directive that changes this macro makes of it."""
    if line.keyword == "undef":
        return UNDEFINED
    if line.keyword == "pragma":
        return UNKNOWN
    after_name = line.rest[len(name) :]
    return Macro(defined=True, body=None if after_name.startswith("(") else after_name.lstrip())


class TestedMacros(msgspec.Struct):
    """The macros that bear on includes.

    `names` has the macros on which some include may depend, and `values` all that each is anywhere defined as.

    `owners` has the files that change one of these, or the macro of an include guard. `lines` has, for each owner of a
    tested macro, the directives that bear on an include. `libraries` has the prefixes of external headers' macros.
    """

    names: set[str]
    owners: dict[str, set[str]]
    values: dict[str, set[Macro]]
    defaults: set[str]
    lines: dict[str, list[Line]]
    libraries: set[str]


class Definition(NamedTuple):
    """One #define or #undef. A macro that is defined only if it is not yet `is_default`, and invites another value."""

    name: str
    macro: Macro
    is_default: bool


class MacroChanges:
    """What the directives of one file do to macros."""

    def __init__(self, lines: list[Line]) -> None:
        self._lines = lines
        self._places: dict[str, list[int]] = defaultdict(list)
        for place, line in enumerate(lines):
            if name := defined_name(line):
                self._places[name].append(place)

    def definitions(self, names: Set[str]) -> Iterator[Definition]:
        for name in self._places.keys() & names:
            for place in self._places[name]:
                before = self._lines[place - 1] if place else None
                is_default = before is not None and before.keyword.startswith("if") and name in before.rest
                yield Definition(name, macro_after(self._lines[place], name), is_default)

    def lines_that_matter(self, tested: Set[str]) -> list[Line]:
        """The includes and the changes to these macros, with the conditionals around them."""
        numbers = {self._lines[place].number for name in self._places.keys() & tested for place in self._places[name]}
        return with_their_conditionals(self._lines, lambda line: line.number in numbers or line.keyword in INCLUDING)


class MacroSearch:
    """Finds the tested macros.

    Starts from the macros that includes test, and adds those on which these depend, until there are no more.
    """

    def __init__(self, files: Files) -> None:
        self._files = files
        self._outlines = {path: files.outline(path) for path in files.contents}
        # Linux takes some twenty searches for owners. With a set for each file, none goes over all its macros.
        defining = {path: outline.macro_hashes for path, outline in self._outlines.items() if outline.macro_hashes}
        self._hashes = {path: set(hashes_in(hashes)) for path, hashes in defining.items()}
        self._found = TestedMacros(set(), {}, {}, set(), {}, set())
        self._owners: dict[str, set[str]] = {}
        self._changes: dict[str, MacroChanges] = {}
        self._searched_for: set[str] = set()

    def run(self, given: Iterable[Macro], externals: Iterable[str]) -> TestedMacros:
        """`given` has the value of every -D flag."""
        found = self._found
        names = words_of_values(given)
        for outline in self._outlines.values():
            names.update(tested_by_includes(outline))
        guards = {guard.macro for outline in self._outlines.values() if (guard := outline.directives.guard)}
        # Each search for owners goes over all the project's macros, so the last run's names are sought at once too.
        repository = Path(self._files.tree.repository)
        last_time = set(load_cached(repository, _TOPIC, list[str]) or ())
        self._find_owners(names | guards | last_time)
        while names:
            names = self._add_tested(names)
        if not found.names <= last_time:
            save_cached(repository, _TOPIC, sorted(found.names))
        found.owners = {name: self._owners[name] for name in found.names | guards}
        found.libraries = {library_prefix(name) for name in set(externals) if not is_system_name(name)}
        return found

    def _find_owners(self, names: Set[str]) -> None:
        unknown = list(names - self._owners.keys())
        name_of = dict(zip(hashes_in(b"".join(map(name_hash, unknown))), unknown, strict=True))
        wanted = set(name_of)
        self._owners.update((name, set()) for name in unknown)
        for path, hashes in self._hashes.items():
            for found in wanted & hashes:
                self._owners[name_of[found]].add(path)

    def _add_tested(self, names: set[str]) -> set[str]:
        """Notes these macros as tested.

        Returns the further macros that these depend on: by their values, or by an #if around a definition.
        """
        found = self._found
        found.names |= names
        if not names <= self._owners.keys():
            self._find_owners(names | self._words_in_new_files())
        owners = sorted(set().union(*(self._owners[name] for name in names)))
        self._files.scan_each(owners)
        further: set[str] = set()
        for path in owners:
            if path not in self._changes:
                self._changes[path] = MacroChanges(self._files.scan(path).lines)
            for name, macro, is_default in self._changes[path].definitions(names):
                found.values.setdefault(name, set()).add(macro)
                if is_default:
                    found.defaults.add(name)
            found.lines[path] = self._changes[path].lines_that_matter(found.names)
            further.update(words_of_tests(found.lines[path], self._outlines[path].directives.guard))
        for name in names:
            further |= words_of_values(found.values.get(name, ()))
        return further - found.names

    def _words_in_new_files(self) -> set[str]:
        """The next names to be needed are mostly among these. Seeking them now spares further searches."""
        paths = self._changes.keys() - self._searched_for
        self._searched_for |= paths
        lines = (line for path in paths for line in self._files.scan(path).lines)
        return {word for line in lines for word in WORD.findall(line.rest)}


class Definitions:
    """Answers questions about the tested macros."""

    def __init__(self, files: Files, macros: TestedMacros) -> None:
        self._files, self.macros = files, macros
        self.tested, self.owners, self.values = macros.names, macros.owners, macros.values
        # Sets of files here hold only those that change a tested macro.
        self.bit = {path: only(place) for place, path in enumerate(sorted(macros.lines))}

    def lines_of(self, path: str) -> Sequence[Line]:
        """A file's includes and its changes to tested macros, with the conditionals around them."""
        if path in self.macros.lines:
            return self.macros.lines[path]
        outline = self._files.outline(path)
        written = (one for one in outline.directives.includes if one.keyword != "probe")
        includes = [Line(one.line, one.keyword, one.spelling, one.text) for one in written]
        return sorted(includes + outline.conditionals, key=attrgetter("number"))

    def guard_of(self, path: str) -> Guard | None:
        return self._files.outline(path).directives.guard

    def is_read_once(self, path: str) -> bool:
        return self._files.outline(path).directives.once

    def is_shared(self, guard: Guard) -> bool:
        """Whether another file changes the guard's macro too."""
        return len(self.owners.get(guard.macro, ())) != 1

    def _with_their_words(self, names: Iterable[str]) -> set[str]:
        """The macros, and all that they may expand to."""
        found = set(names)
        waiting = list(found)
        for name in waiting:
            words = words_of_values(self.values.get(name, ()))
            waiting += words - found
            found |= words
        return found

    def may_name_more(self, text: str, from_builds: Collection[str]) -> bool:
        """Whether `#include text` may mean headers besides those that a macro is plainly defined as.

        The macros `from_builds` are those that a database defines, and that another build may define otherwise.
        """
        if text in self.macros.defaults or text in from_builds:
            return True
        bodies = [macro.body or "" for macro in self.values.get(text, ()) if macro.defined]
        if bodies and all(body.startswith(('"', "<")) for body in bodies):
            # Macros are expanded between <>, and not between quotes.
            text = " ".join(body for body in bodies if body.startswith("<"))
        names = self._with_their_words(WORD.findall(text))
        return any(
            name in from_builds or name in self.macros.defaults or len(self.values.get(name, ())) > 1 for name in names
        )

    def may_come_from_outside(self, name: str) -> bool:
        prefix, underscore, _ = name.partition("_")
        return bool(_NOT_THE_PROJECTS.fullmatch(name) or (underscore and prefix in self.macros.libraries))


def library_prefix(header: str) -> str:
    """The word with which a library's macros start:

    <zlib.h> may define ZLIB_VERNUM, and <boost/config.hpp> BOOST_MSVC.
    """
    return re.split(r"[/._]", header)[0].upper()


def words_of_values(macros: Iterable[Macro]) -> set[str]:
    return set(WORD.findall(" ".join(macro.body or "" for macro in macros)))


def tested_by_includes(outline: Outline) -> Iterator[str]:
    yield from words_of_tests(outline.conditionals, outline.directives.guard)
    for include in outline.directives.includes:
        if not include.spelling.startswith(('"', "<")):
            yield from WORD.findall(include.spelling)


def words_of_tests(lines: Iterable[Line], guard: Guard | None) -> Iterator[str]:
    for line in lines:
        is_test = line.keyword.startswith(("if", "elif")) and not (guard and guard.line == line.number)
        is_computed_include = line.keyword in INCLUDING and not line.rest.startswith(('"', "<"))
        if is_test or is_computed_include:
            yield from WORD.findall(line.rest)
