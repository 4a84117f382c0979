"""Applies `exclude` and `strip_prefix`, and notices other people's code that might be excluded."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from heapq import nlargest
from itertools import islice

from msgspec import structs

from generator.analysis.indexed import IndexedGraph, Traversal
from generator.analysis.own_code import vendored_folder
from generator.model.digraph import Node, breadth_first, reachable_from
from generator.model.graph import (
    CommandGroup,
    Commands,
    Effect,
    File,
    IncludeGraph,
    Libraries,
    MacroTest,
    Precompile,
    Use,
    external_file,
)
from generator.model.lookup import files_called, find_file, matching
from generator.problems import Notice, UserError, Warnings
from generator.settings import Selection

_TOP = 20


def select(graph: IncludeGraph, selection: Selection, warnings: Warnings) -> IncludeGraph:
    """The graph as the settings want it. Patterns see the paths as they are shown, without the prefix."""
    if selection.strip_prefix and not graph.prefix_stripped:
        graph = _without_prefixes(graph, selection.strip_prefix, warnings)
    if not graph.excluded:  # else it is a saved graph, from which the files have gone already
        for pattern in selection.exclude:
            if not matching(graph.files, [pattern.removeprefix("!")]):
                warnings.append(Notice("unused exclude", pattern, f'exclude: the pattern "{pattern}" matches no file'))
    graph = _with_advice(graph, selection, warnings)
    if dropped := {file.id for file in matching(graph.files, selection.exclude)}:
        graph = _without(graph, dropped, selection.exclude)
    # graph.json keeps only the names of these, and a site built from it must be the same.
    files = (external_file(file.id) if file.id in graph.unfollowed_externals else file for file in graph.files)
    return replace(graph, files=tuple(files))


def _without_prefixes(graph: IncludeGraph, prefixes: Sequence[str], warnings: Warnings) -> IncludeGraph:
    folders = [prefix.replace("\\", "/").strip("/") + "/" for prefix in prefixes]
    folders.sort(key=len, reverse=True)
    for folder in folders:
        if not any((file.path or "").startswith(folder) for file in graph.files):
            warnings.append(Notice("unused prefix", folder, f'strip_prefix: no path starts with "{folder}"'))
    return replace(graph, files=tuple(_stripped(file, folders) for file in graph.files), prefix_stripped=True)


def _with_advice(graph: IncludeGraph, selection: Selection, warnings: Warnings) -> IncludeGraph:
    """Applies `keep` and `private`."""
    for pattern in (*selection.keep, *(pattern for _, patterns in selection.private for pattern in patterns)):
        if not graph.excluded and not matching(graph.files, [pattern.removeprefix("!")]):
            warnings.append(Notice("unused pattern", pattern, f'keep or private: "{pattern}" matches no file'))
    kept = {file.id for file in matching(graph.files, selection.keep)}
    public: dict[str, str] = {}
    for name, patterns in selection.private:
        if not files_called(graph, name):  # an older version may not have it yet
            warnings.append(Notice("unused pattern", name, f'private: no file is called "{name}"'))
            continue
        header = find_file(graph, name).id
        public |= {file.id: header for file in matching(graph.project_files, patterns) if file.id != header}
    if not (kept or public):
        return graph
    files = (file._replace(public_header=public.get(file.id, file.public_header)) for file in graph.files)
    files = (file._replace(kept_by_setting=True) if file.id in kept else file for file in files)
    return replace(graph, files=tuple(files))


def _without(graph: IncludeGraph, dropped: set[str], exclude: Sequence[str]) -> IncludeGraph:
    includes = tuple(include for include in graph.includes if dropped.isdisjoint(include.ends))
    not_followed = tuple(include for include in graph.not_followed if dropped.isdisjoint(include.ends))
    used = {include.included for include in includes} | {include.included for include in not_followed}
    # What a map says is reached may have been reached through an excluded file.
    through_dropped = any(not graph.by_id[file_id].external for file_id in dropped)
    above: dict[str, list[str]] = defaultdict(list)
    for include in graph.includes:
        if include.included in dropped:
            above[include.included].append(include.includer)
    with_effects = (
        file.id for file in graph.project_files if file.id in dropped and (file.may_have_effect or file.shares_names)
    )
    bringing_effects = reachable_from(above, with_effects)
    files = tuple(
        file._replace(
            also_reaches=() if through_dropped else file.also_reaches,
            effect=file.effect or (Effect("excluded") if file.id in bringing_effects else None),
            shares_names=tuple(other for other in file.shares_names if other not in dropped),
            public_header=file.id if file.public_header in dropped else file.public_header,
        )
        for file in graph.files
        if file.id not in dropped and (not file.external or file.id in used)
    )
    files = _with_macros_of_dropped(files, graph, above, dropped)
    graph = replace(graph, precompile=tuple(_precompile_without(graph.precompile, dropped)))
    if libraries := graph.libraries:
        units = tuple(unit for unit in libraries.units if unit.source not in dropped)
        externals = {name: parts for name, parts in libraries.externals.items() if name in used}
        graph = replace(graph, libraries=Libraries(libraries.lines, libraries.includes, externals, units))
    if graph.commands:
        graph = replace(graph, commands=_commands_without(graph.commands, dropped))
    if all(file.external for file in files):
        raise UserError(f"the exclude patterns ({', '.join(exclude)}) leave no file.")
    uses = _uses_without(graph.uses, [include.ends for include in graph.includes], dropped)
    excluded = graph.excluded + len(dropped)
    return replace(graph, files=files, includes=includes, not_followed=not_followed, uses=uses, excluded=excluded)


def _with_macros_of_dropped(
    kept: Sequence[File], graph: IncludeGraph, above: dict[str, list[str]], dropped: set[str]
) -> tuple[File, ...]:
    """The kept files, each with the macros and checks of the dropped ones that it brings in. `above` has the includers
    of each dropped file.
    """
    bringers = {file_id: reachable_from(above, [file_id]) - dropped for file_id in dropped}
    brought: dict[str, list[File]] = defaultdict(list)
    for file_id in sorted(dropped):
        for bringer in bringers[file_id]:
            brought[bringer].append(graph.by_id[file_id])
    files = []
    for file in kept:
        together = [file, *brought[file.id]]
        tests: set[MacroTest] = set()
        for one in together:
            for definer, line in one.tests_macros_of:
                # A dropped file's test counts as standing at the end of the file that brings it.
                place = line if one is file else file.lines or 1
                tests |= {MacroTest(other, place) for other in bringers.get(definer, [definer]) if other != file.id}
        files.append(
            file._replace(
                generated=any(one.generated for one in together),
                configures_libraries=any(one.configures_libraries for one in together),
                has_check=any(one.has_check for one in together),
                tests_macros_of=tuple(sorted(tests)),
            )
        )
    return tuple(files)


def _precompile_without(groups: Iterable[Precompile], dropped: set[str]) -> Iterator[Precompile]:
    for group in groups:
        if lines := {source: count for source, count in group.lines.items() if source not in dropped}:
            yield structs.replace(group, lines=lines)


def _commands_without(commands: Commands, dropped: set[str]) -> Commands:
    """The commands without the dropped files.

    A group stays even if it loses all its sources, since its commands still take what they take.
    """
    groups = tuple(
        CommandGroup(group.build, group.asked, tuple(source for source in group.sources if source not in dropped))
        for group in commands.groups
    )
    opened_by = {file_id: opening for file_id, opening in commands.opened_by.items() if file_id not in dropped}
    return Commands(groups, opened_by)


def _stripped(file: File, folders: list[str]) -> File:
    path = file.path or ""
    folder = next((folder for folder in folders if path.startswith(folder)), None)
    return file._replace(path=path.removeprefix(folder)) if folder else file


def suggest_exclude(indexed: IndexedGraph, exclude: Sequence[str], warnings: Warnings) -> None:
    """Warns of a vendored folder that holds over a third of the top places, in either direction. It says nothing of one
    that `exclude` names, so that "!folder/**" keeps it without a warning.
    """
    vendored_above = cache(lambda directory: vendored_folder(f"{directory}/"))
    matches = {file.id: vendored_above(file.directory or "") for file in indexed.graph.project_files}
    folders = {file_id: folder for file_id, folder in matches.items() if folder}
    if not folders or len(folders) == len(matches) or len(matches) <= _TOP:
        return
    share: Counter[str] = Counter()
    for traversal in (indexed.up, indexed.down):
        if not _may_crowd(traversal, folders):
            continue
        sizes = {indexed.files[node].id: traversal.reach[node].bit_count() for node in indexed.project}
        top = (file_id for file_id in nlargest(_TOP, sizes, key=sizes.__getitem__) if sizes[file_id] > 1)
        share |= Counter(folders[file_id] for file_id in top if file_id in folders)
    crowding = [
        folder for folder, count in share.items() if 3 * count > _TOP and not any(folder in text for text in exclude)
    ]
    for folder in sorted(crowding):
        warnings.append(
            Notice(
                "vendored",
                folder,
                f"{folder}/ looks like vendored code, and takes {share[folder]} of the top {_TOP} places in a ranking. "
                f'To leave it out, add exclude = ["{folder}/**"] to includemap.toml. '
                f'To keep it without this warning, make that "!{folder}/**".',
            )
        )


def _may_crowd(traversal: Traversal, folders: Mapping[str, str]) -> bool:
    """Whether a vendored folder may have many top places. A few searches mostly rule that out, which spares every
    file's reach.
    """
    indexed = traversal.indexed
    nodes_in = defaultdict(list)
    for file_id, folder in folders.items():
        nodes_in[folder].append(indexed.number[file_id])
    large = [nodes for nodes in nodes_in.values() if 3 * len(nodes) > _TOP]
    if not large:
        return False
    most_reached = max(len(traversal.reached_from(nodes)) for nodes in large)
    busiest = nlargest(2 * _TOP, indexed.project, key=lambda node: len(traversal.next[node]))

    def reaches_more(node: Node) -> bool:
        return any(islice(breadth_first(traversal.next.__getitem__, [node]), most_reached, None))

    return 3 * (_TOP - sum(map(reaches_more, busiest))) > _TOP


def _uses_without(uses: Iterable[Use], includes: Iterable[tuple[str, str]], dropped: set[str]) -> tuple[Use, ...]:
    """The uses that are left. What came from a dropped file now comes from the one that brought it in."""
    heads = defaultdict(list)
    for includer, included in includes:
        heads[includer].append(included)
    # The uses of one file follow each other.
    bringers_for = lru_cache(maxsize=1)(partial(_bringers, heads, dropped))
    kept: dict[tuple[str, str], Use] = {}
    for use in uses:
        if use.user in dropped or (use.used in dropped and not use.names):
            continue
        used, reason = use.used, use.reason
        via = None if use.via in dropped else use.via
        if used in dropped:
            used = via or bringers_for(use.user).get(used, use.user)
            via = reason = None
            if used == use.user:
                continue
        earlier = kept.get((use.user, used), Use(use.user, used))
        kept[use.user, used] = Use(
            use.user,
            used,
            names=earlier.names | use.names,
            more=earlier.more + use.more,
            via=via or earlier.via,
            reason=reason or earlier.reason,
        )
    return tuple(kept.values())


def _bringers(heads: dict[str, list[str]], dropped: set[str], start: str) -> dict[str, str]:
    """For each file reached, the last on the way to it that is not dropped."""
    bringers: dict[str, str] = {}
    for file_id, includer in breadth_first(heads.__getitem__, [start]):
        bringers[file_id] = bringers[includer] if file_id in dropped else file_id
    return bringers
