"""Which files a rule's patterns select, and what to say of a pattern that selects none."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from generator.analysis.indexed import IndexedGraph
from generator.model.bitset import NOTHING, bit_set
from generator.model.digraph import Node, NodeSet
from generator.model.lookup import display_path, matching, matching_folders
from generator.problems import Notice, UserError, Warnings, did_you_mean, plural


class Ban(NamedTuple):
    """Two sets of files: none of the `sources` may reach one of the `targets`."""

    sources: NodeSet
    targets: NodeSet


class Scope(NamedTuple):
    """The files that a rule is about. It applies to the `sources`, and no chain that meets one of the `gateways` breaks
    it.
    """

    sources: NodeSet
    targets: NodeSet = NOTHING
    bans: Sequence[Ban] = ()
    gateways: NodeSet = NOTHING


class Selector:
    """Selects the files for one rule.

    `emptied` gathers the patterns that match nothing now, though the baseline shows that they once did.
    """

    def __init__(
        self,
        indexed: IndexedGraph,
        rule_name: str,
        once_matched: Callable[[str], bool],
        warnings: Warnings,
        *,
        allow_unmatched: bool,
    ) -> None:
        self._indexed, self._rule_name, self._allow_unmatched = indexed, rule_name, allow_unmatched
        self._once_matched, self._warnings = once_matched, warnings
        self.project = indexed.project_bits
        self.emptied: list[str] = []

    def sources(self, patterns: tuple[str, ...]) -> NodeSet:
        """The project files that a rule applies to. Without patterns, all of them."""
        if not patterns:
            return self.project
        unmatched = self._unmatched(patterns)
        for pattern in unmatched:
            if self._is_allowed_anew(pattern, cure="") and not pattern.startswith("!"):
                self._warn_of(pattern)
        chosen = self._matched(patterns) & self.project
        if not chosen and not unmatched:
            self._leaves_nothing(patterns)
        return chosen

    def targets(self, patterns: tuple[str, ...], apart_from: NodeSet = NOTHING) -> NodeSet:
        """Files to ban, external headers too. A rule may ban what the project does not have yet."""
        unmatched = self._unmatched(patterns)
        for pattern in unmatched:
            is_new = self._is_allowed_anew(pattern, cure=" To ban what is not there yet, set allow_unmatched = true.")
            if is_new and not pattern.startswith(("!", "/")) and self._deeper(pattern):
                self._warn_of(pattern)
        chosen = self._matched(patterns) & ~apart_from
        if not chosen and not unmatched and not self._allow_unmatched:
            self._leaves_nothing(patterns)
        return chosen

    def folders(self, patterns: tuple[str, ...]) -> list[NodeSet]:
        """The files of each folder that the patterns name. Where two such folders nest, a file is in the inner one."""
        above = {
            node: [folder.as_posix() for folder in PurePosixPath(self._indexed.files[node].known_path).parents[:-1]]
            for node in self._indexed.project
        }
        every_folder = {folder for folders in above.values() for folder in folders}
        for pattern in patterns:
            bare = pattern.removeprefix("!")
            if not matching_folders(every_folder, [bare]) and not self._is_excused(bare):
                hint = self._deeper(pattern) or did_you_mean(bare, every_folder)
                raise UserError(f'the pattern "{pattern}" matches no folder.{hint}')
        named = set(matching_folders(every_folder, patterns))
        files: dict[str, list[Node]] = defaultdict(list)
        for node, folders in above.items():
            if innermost := next((folder for folder in folders if folder in named), None):
                files[innermost].append(node)
        return [bit_set(files[folder]) for folder in sorted(files)]

    def warn_of_no_effect(self, reason: str) -> None:
        if not self.emptied:
            text = f'rule "{self._rule_name}": {reason}, so it checks nothing.'
            self._warnings.append(Notice("empty rule", self._rule_name, text))

    def _matched(self, patterns: Sequence[str]) -> NodeSet:
        return bit_set(self._indexed.number[file.id] for file in matching(self._indexed.files, patterns))

    def _unmatched(self, patterns: Sequence[str]) -> list[str]:
        return [pattern for pattern in patterns if not self._matched([pattern.removeprefix("!")])]

    def _is_excused(self, pattern: str) -> bool:
        """Whether the baseline or the rule lets this pattern match nothing."""
        if self._once_matched(pattern):
            self.emptied.append(pattern)
            return True
        return self._allow_unmatched

    def _is_allowed_anew(self, pattern: str, cure: str) -> bool:
        """Whether only `allow_unmatched` excuses a pattern that matches nothing. If nothing does, that is an error."""
        bare = pattern.removeprefix("!")
        if not self._is_excused(bare):
            raise UserError(self._matches_no_file(pattern) + cure)
        return bare not in self.emptied

    def _warn_of(self, pattern: str) -> None:
        text = f'rule "{self._rule_name}": {self._matches_no_file(pattern)}'
        self._warnings.append(Notice("unmatched pattern", f"{self._rule_name}: {pattern}", text))

    def _leaves_nothing(self, patterns: Sequence[str]) -> None:
        problem = f"{', '.join(patterns)} leaves no file that the rule could apply to.{self._deeper(patterns[0])}"
        if not self._allow_unmatched:
            raise UserError(problem)
        self._warnings.append(Notice("empty rule", self._rule_name, f'rule "{self._rule_name}": {problem}'))

    def _matches_no_file(self, pattern: str) -> str:
        return f'the pattern "{pattern}" matches no file.{self._deeper(pattern) or self._hint(pattern)}'

    def _deeper(self, pattern: str) -> str:
        """Suggests the pattern for any depth. One with a slash holds only at the top, wherever the input puts that."""
        bare = pattern.removeprefix("!")
        deeper = "**/" + bare.removeprefix("./").lstrip("/")
        if "<" in bare or not matching(self._indexed.graph.project_files, [deeper]):
            return ""
        return f' Did you mean "{pattern.removesuffix(bare)}{deeper}"?'

    def _hint(self, pattern: str) -> str:
        graph = self._indexed.graph
        if "<" in pattern:
            if self._indexed.externals:
                return ""
            about_maps = "; maps alone never do" if graph.is_from_doxygen else ""
            return f" The input names no external headers{about_maps}."
        if unknown := sum(file.path is None for file in graph.project_files):
            return f" The input does not tell the directory of {plural(unknown, 'file')}."
        folder = pattern.removeprefix("!").removesuffix("/**")
        hint = did_you_mean(folder, {file.directory for file in graph.project_files if file.directory})
        if not hint and graph.project_files:
            hint = f" Paths look like {display_path(graph.project_files[0])}."
        if graph.omits_undocumented:
            hint += " Files without documentation need EXTRACT_ALL=YES."
        return hint
