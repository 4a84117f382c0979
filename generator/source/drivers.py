"""Which program is run for a compiler that a database names. The database alone can vouch for none."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from generator.programs import find_program
from generator.source.command_line import is_gcc_or_clang, is_launcher, is_like_msvc, program_name, target_prefix


class Driver(NamedTuple):
    """The program that is run for a compiler.

    The `path` to run, or else the `refusal` that says why there is none.

    It `is_trusted` if --query-driver names it, and `needs_trust` if only that is lacking. It `is_a_stand_in` if the
    named program is not here, and this is the PATH's of the same name.
    """

    path: str = ""
    refusal: str = ""
    is_trusted: bool = False
    needs_trust: bool = False
    is_a_stand_in: bool = False


class Drivers:
    def __init__(self, query_drivers: Sequence[str]) -> None:
        """As for clangd, each of `query_drivers` may be several patterns, with commas between them."""
        globs = {glob for given in query_drivers for glob in (given, *given.split(",")) if glob}
        self._trusted = [_pattern(glob) for glob in globs]
        self.of = cache(self._find)

    def _find(self, compiler: str) -> Driver:
        name = program_name(compiler)
        if is_like_msvc(name):
            return Driver(refusal=f"{name} is neither GCC nor Clang")
        if not os.path.isabs(compiler):
            return self._on_the_path(compiler)
        return self._at_its_path(compiler) if os.path.isfile(compiler) else self._stand_in_for(compiler)

    def _stand_in_for(self, compiler: str) -> Driver:
        found = self._on_the_path(program_name(compiler))
        if found.path:
            return found._replace(is_a_stand_in=True)
        return Driver(refusal=f"{compiler} does not exist here, and {found.refusal}")

    def _at_its_path(self, compiler: str) -> Driver:
        name = program_name(compiler)
        if self._is_trusted(compiler):
            return Driver(compiler, is_trusted=True)
        if is_gcc_or_clang(name) and (same := self._same_on_the_path(compiler)):
            return Driver(same, is_trusted=self._is_trusted(same))
        if is_launcher(os.path.realpath(compiler)):  # as /usr/lib/ccache/gcc, which runs the PATH's gcc
            return self._on_the_path(name)
        return Driver(refusal=f"{compiler} is not on the PATH, so it was not run", needs_trust=True)

    def _on_the_path(self, name: str) -> Driver:
        path = find_program(name) or find_program(program_name(name))
        if path and self._is_trusted(path):
            return Driver(path, is_trusted=True)
        if not is_gcc_or_clang(name):
            return Driver(refusal=f"{name} is neither GCC nor Clang")
        return Driver(path) if path else Driver(refusal=f"{name} is not on the PATH")

    def _is_trusted(self, path: str) -> bool:
        return any(pattern.fullmatch(path.replace(os.sep, "/")) for pattern in self._trusted)

    def _same_on_the_path(self, compiler: str) -> str | None:
        """The very same program, in a folder of the PATH.

        It is run from there, since a compiler also looks for its parts beside the name by which it was started.
        """
        name = program_name(compiler)

        def acts_alike(other: str) -> bool:
            """Clang takes its language and its target from its name."""
            return ("++" in other) == ("++" in name) and other.startswith(target_prefix(name))

        same = [path for path in self._compilers if acts_alike(program_name(path)) and os.path.samefile(path, compiler)]
        return min(same, key=lambda path: (path != compiler, program_name(path) != name, len(path)), default=None)

    @cached_property
    def _compilers(self) -> list[str]:
        return list(_compilers_on_the_path())


def _compilers_on_the_path() -> Iterator[str]:
    for folder in filter(os.path.isabs, os.get_exec_path()):
        try:
            names = os.listdir(folder)
        except OSError:
            continue
        paths = (os.path.join(folder, name) for name in sorted(names) if is_gcc_or_clang(name))
        yield from filter(os.path.isfile, paths)


def _pattern(glob: str) -> re.Pattern[str]:
    """A glob of --query-driver as a pattern. `*` stands for any part of a name, and `**` for any part of a path."""
    if not glob.startswith("**"):
        glob = os.path.abspath(os.path.expanduser(glob))
    wildcards = {"**": ".*", "*": "[^/]*"}
    pieces = re.split(r"(\*\*?)", glob.replace(os.sep, "/"))
    pattern = "".join(wildcards.get(piece) or re.escape(piece) for piece in pieces)
    return re.compile(pattern, re.IGNORECASE if os.name == "nt" else 0)
