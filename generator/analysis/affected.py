"""The files that a change touches. Wherever there is a choice, the answer is the longer one."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from generator.analysis.doubts import Doubt, Goal, doubts_about
from generator.analysis.indexed import IndexedGraph, possible_routes, proved_routes
from generator.model.digraph import Node, reachable_from
from generator.model.graph import CODE_ENDINGS, printable
from generator.model.paths import PathIndex, composed, ends_with, folded, in_repository

_UPWARDS = re.compile(r"^(\.\./)+")
# Any other file may be a build's settings, a template, or what generates code.
_HARMLESS = re.compile(
    r"""\.(md|markdown|rst|adoc|dox|pdf|png|jpe?g|gif|svg|webp)$
      | (^|[/\\]) (README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CONTRIBUT(ING|ORS)) (\.txt)?$
      | (^|[/\\]) (CHANGELOG|CHANGES|NEWS|TODO|CODEOWNERS) (\.txt)?$
      | (^|[/\\]) \.(gitignore|editorconfig|mailmap|clang-format)$
    """,
    re.IGNORECASE | re.VERBOSE,
)


class ChangedPaths(NamedTuple):
    """A change, as git tells it.

    `tracked` has the files of the repository, if there is one, and `former` the old names of changed `paths`.
    """

    paths: Sequence[str]
    tracked: Collection[str]
    former: Iterable[str]
    is_gone: Callable[[str], bool]


class Affected(NamedTuple):
    """The answer to `affected`.

    `unknown` holds the paths that name nothing in the graph. With `doubts`, `files` may be short.

    `sources` are those of the `files` that are compiled: with a database, by one of its commands.
    """

    files: list[Node]
    sources: list[Node]
    unknown: list[str]
    doubts: list[Doubt]


def affected(indexed: IndexedGraph, change: ChangedPaths) -> Affected:
    """The files that a change touches, in any build of the project."""
    starts, unknown = _changed_files(indexed, _Names(indexed, change), change)
    if any(file.also_reaches for file in indexed.files):
        touched = possible_routes(proved_routes(indexed)).up.reached_from(starts)
    else:
        touched = indexed.possible.up.reached_from(starts)
    # The sources of a unity build are compiled as one, after its forced includes.
    if has_database(indexed):
        built = [[head for head in heads if indexed.files[head].built] for heads in indexed.written]
        touched |= reachable_from(built, (node for node in touched if indexed.files[node].built))
    files = [node for node in indexed.project if node in touched]
    if has_database(indexed):
        sources = [node for node in files if indexed.files[node].built]
    else:
        sources = [node for node in files if indexed.files[node].is_source]
    # What a touched file may hide makes no difference: it is in the answer, and so is all that reaches it.
    untouched = [node for node in indexed.project if node not in touched]
    return Affected(files, sources, unknown, _doubts(indexed, change, starts, unknown, untouched))


def affected_as_built(indexed: IndexedGraph, change: ChangedPaths) -> Affected:
    """The files that a change touches, in the builds whose databases were read."""
    witnesses = indexed.witnesses
    names = _Names(indexed, change)
    starts, unknown = _changed_files(indexed, names, change)
    reaching = witnesses.reaching(_changed_files(indexed, names, change, as_built=True)[0])
    opened = {node for node, groups in reaching.items() if groups & witnesses.opening(node)}
    compiled = {node for node in opened if reaching[node] & witnesses.compiling(node)}
    # Where the compiler gave no answer, any branch may be the one that is taken.
    unasked = [node for node in indexed.project if witnesses.compiling(node) & witnesses.unasked]
    if unasked:
        may_reach = indexed.possible.up.reached_from(starts)
        compiled.update(may_reach.intersection(unasked))
        opened.update(may_reach & indexed.possible.down.reached_from(unasked))
    # Nobody can compile a generated unity source by its name, so its parts stand for it.
    for unity in [node for node in compiled if indexed.files[node].ignored]:
        compiled.update(head for head in indexed.written[unity] if indexed.files[head].built)
    files = [node for node in indexed.project if node in opened or node in compiled]
    sources = [node for node in files if node in compiled and indexed.files[node].built]
    untouched = [node for node in unasked if node not in compiled]
    return Affected(files, sources, unknown, _doubts(indexed, change, starts, unknown, untouched))


def has_database(indexed: IndexedGraph) -> bool:
    return any(file.built for file in indexed.files)


def _changed_files(
    indexed: IndexedGraph, names: "_Names", change: ChangedPaths, *, as_built: bool = False
) -> tuple[set[Node], list[str]]:
    """The files that the changed paths mean, and the paths that mean none."""
    named = {path: names.files(path) for path in change.paths}
    if as_built:
        named = {path: _without_found_namesakes(indexed, nodes) for path, nodes in named.items()}
    starts = {node for nodes in named.values() for node in nodes}
    starts.update(node for path in change.former if change.is_gone(path) for node in names.files(path))
    return starts, [path for path, nodes in named.items() if not nodes]


def _without_found_namesakes(indexed: IndexedGraph, nodes: set[Node]) -> set[Node]:
    """Drops each header that the compiler found in a library: it is not the project's file of that name."""
    if not any(node in indexed.project for node in nodes):
        return nodes
    return {node for node in nodes if node in indexed.project or not indexed.files[node].known_from}


def _doubts(
    indexed: IndexedGraph, change: ChangedPaths, starts: set[Node], unknown: list[str], untouched: list[Node]
) -> list[Doubt]:
    """Why one of the `untouched` files, or some other, may be touched after all."""
    unplaced = [path for path in unknown if not _HARMLESS.search(path)]
    if not starts and not unplaced:
        return []
    doubts = list(doubts_about(indexed, untouched, Goal(starts, any_external=bool(unplaced))))
    for path in unplaced:
        # All that named a deleted header is in the graph, if we read the code ourselves.
        is_deleted_code = indexed.graph.is_scanned and path.lower().endswith(CODE_ENDINGS) and change.is_gone(path)
        if not is_deleted_code:
            doubts.append(Doubt("changed", text=path))
    if indexed.graph.excluded:
        doubts.append(Doubt("excluded"))
    return doubts


class _Names:
    """What a path from git may mean. It can start above or below the graph's top folder."""

    def __init__(self, indexed: IndexedGraph, change: ChangedPaths) -> None:
        tracked = change.tracked
        self._indexed, self._tracked, self._is_gone = indexed, set(map(composed, tracked)), change.is_gone
        paths = [_UPWARDS.sub("", file.known_path) for file in indexed.files]
        ours = paths[: len(indexed.project)]
        self._ours, self._all = PathIndex(ours), PathIndex(paths)
        # Stripping two prefixes can leave one path, and then git cannot tell which file is which.
        found = in_repository([path for path in ours if len(self._ours.equal(path)) == 1], tracked) if tracked else {}
        self._located = {node: composed(found[path]) for node, path in enumerate(ours) if path in found}
        self._by_location = PathIndex(self._located.get(node, path) for node, path in enumerate(ours))
        self._in_folder: dict[str, list[Node]] = defaultdict(list)
        for node, path in enumerate(ours):
            self._in_folder[(self._located.get(node) or composed(path)).rpartition("/")[0]].append(node)

    def files(self, given: str) -> set[Node]:
        if not self._ours.equal(given):  # a name may really hold a backslash
            given = _UPWARDS.sub("", posixpath.normpath(given.replace("\\", "/")))
        path, files = composed(printable(given)), self._indexed.files
        # Doxygen takes a header that it did not find, or that was deleted, for an external one.
        ends = [node for nodes in (self._all.equal(path), *self._all.shorter(path)) for node in nodes]
        unplaced = {node for node in ends if files[node].external or files[node].path is None}
        exact = [node for node in self._ours.equal(path) if node not in unplaced]
        closest = [] if exact else self._ours.longer(path) + next(iter(self._ours.shorter(path)), [])
        if self._indexed.graph.is_scanned and not exact and self._is_gone(given) and (naming := self._naming(path)):
            return naming | unplaced | set(self._ours.longer(path))
        if path in self._tracked:  # then git tells it from its namesakes
            closest = [node for node in closest if node not in self._located]
        located = [node for node in self._by_location.equal(path) if node in self._located]
        return {*exact, *located, *closest, *unplaced} or self._below(path)

    def _naming(self, path: str) -> set[Node]:
        """The files with an include that may have meant a file that is gone, whatever it leads to now."""
        spellings = ((tail, include.spelling or "") for (tail, _), include in self._indexed.possible.includes.items())
        written = ((tail, posixpath.normpath(spelling[1:-1].replace("\\", "/"))) for tail, spelling in spellings)
        return {tail for tail, name in written if ends_with(folded(path), folded(_UPWARDS.sub("", name)))}

    def _below(self, folder: str) -> set[Node]:
        """The files in a folder, since git names a changed submodule so."""
        inside = (nodes for other, nodes in self._in_folder.items() if f"{other}/".startswith(f"{folder}/"))
        return {node for nodes in inside for node in nodes}
