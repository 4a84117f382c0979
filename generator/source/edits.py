"""Tells whether an edit to a file can change only what that file and its includers include.

Some things in a file bear on the whole tree: the macros that it defines, the unlisted headers that it leads to. An edit
that touches one of these is not *local*. In doubt, it is not.
"""

import os
from collections.abc import Iterable
from functools import cached_property

from msgspec import structs

from generator.language.directives import Directive
from generator.model.paths import is_system_name
from generator.source.definitions import MacroChanges, TestedMacros, library_prefix, tested_by_includes, words_of_tests
from generator.source.files import Files
from generator.source.outline import Outline, hashes_in, name_hash
from generator.source.resolve import Resolver
from generator.source.search import Namesakes


class EditCheck:
    def __init__(self, files: Files, resolver: Resolver, macros: TestedMacros) -> None:
        """`macros` are those of the last reading."""
        self._files, self._resolver, self._macros = files, resolver, macros
        self._code = set(map(files.real, files.code))
        self._unlisted = Namesakes(files.tree.unlisted_code)

    def is_local(self, path: str, earlier_content: bytes) -> bool:
        files = self._files
        if files.real(path) not in self._code or os.path.basename(path) in self._unlisted:
            return False
        old, new = files.earlier_outline(earlier_content), files.outline(path)
        if (
            not old
            or files.real(path) in files.unreadable
            or self._as_others_see_it(old) != self._as_others_see_it(new)
        ):
            return False
        if not self._macros.names.issuperset(tested_by_includes(new)):
            return False
        if files.real(path) in self._macros.lines and not self._defines_the_same(path, earlier_content):
            return False
        old_lines, new_lines = _by_what_they_name(old), _by_what_they_name(new)
        added = (new_lines[name] for name in new_lines.keys() - old_lines.keys())
        removed = (old_lines[name] for name in old_lines.keys() - new_lines.keys())
        return all(self._is_plain(path, line, is_new=True) for line in added) and all(
            self._is_plain(path, line, is_new=False) for line in removed
        )

    def updated(self, edited: Iterable[str]) -> TestedMacros:
        """The macros once these files, by real path, have had local edits."""
        owners = (path for path in edited if path in self._macros.lines)
        lines = {path: self._changes_of(path).lines_that_matter(self._macros.names) for path in owners}
        return structs.replace(self._macros, lines=self._macros.lines | lines)

    def _as_others_see_it(self, outline: Outline) -> object:
        directives = outline.directives
        guard = directives.guard and (directives.guard.macro, directives.guard.is_plain)
        known_macros = self._hashes_of_known_macros.intersection(hashes_in(outline.macro_hashes))
        return directives.header_macros, directives.module, directives.once, guard, known_macros, outline.has_directives

    @cached_property
    def _hashes_of_known_macros(self) -> set[int]:
        return set(hashes_in(b"".join(map(name_hash, self._macros.owners))))

    def _defines_the_same(self, path: str, earlier_content: bytes) -> bool:
        earlier = self._files.earlier_scan(earlier_content)
        if not earlier:
            return False
        tested, changes = self._macros.names, self._changes_of(path)
        guard = self._files.outline(path).directives.guard
        has_same_values = set(MacroChanges(earlier.lines).definitions(tested)) == set(changes.definitions(tested))
        return has_same_values and tested.issuperset(words_of_tests(changes.lines_that_matter(tested), guard))

    def _changes_of(self, path: str) -> MacroChanges:
        return MacroChanges(self._files.scan(path).lines)

    def _is_plain(self, path: str, line: Directive, *, is_new: bool) -> bool:
        """Whether an include leads to nothing but listed code, and tells nothing about any other file."""
        if line.keyword != "include" or not line.name or self._unlisted.fitting(line.name):
            return False
        ((_, match),) = self._resolver.meanings_alone(path, line)
        if not self._code.issuperset(match.candidates):
            return False
        for target in match.candidates:
            # Where #include_next goes on from depends on who includes its file.
            if any(one.keyword == "include_next" for one in self._files.outline(target).directives.includes):
                return False
        if match.path or is_system_name(line.name):
            return True
        # A library's header makes the macros with its prefix unknown.
        prefix = library_prefix(line.name)
        return (is_new and prefix in self._macros.libraries) or prefix not in self._prefixes_of_tested_macros

    @cached_property
    def _prefixes_of_tested_macros(self) -> set[str]:
        shared_guards = (name for name, owners in self._macros.owners.items() if len(owners) > 1)
        return {name.partition("_")[0] for name in (*self._macros.names, *shared_guards)}


def _by_what_they_name(outline: Outline) -> dict[tuple[str, str], Directive]:
    return {(line.keyword, line.spelling): line for line in outline.directives.includes}
