"""The answer to `hotspots`, as text and as JSON."""

from collections.abc import Iterator, Sequence

from generator.analysis.advice import uses
from generator.analysis.build_files import cmake_lines, meson_lines
from generator.analysis.cuts import (
    Cut,
    ExternalCut,
    Hotspot,
    cuts,
    dropped_files,
    external_cuts,
    external_hotspots,
    hotspots,
)
from generator.analysis.edits import Edit, Obstacle, editor
from generator.analysis.indexed import Count, IndexedGraph, weights
from generator.analysis.line_changes import is_public, line_changes
from generator.analysis.ranking import edits, is_plainly_needed, ranking, seems_spare, try_first
from generator.model.digraph import Edge
from generator.model.graph import Precompile
from generator.model.lookup import display_path
from generator.problems import plural
from generator.wording import (
    CAVEAT,
    KIND_WORDS,
    PROJECT_LINES_ONLY,
    PUBLIC,
    TRIAL,
    minor_text,
    no_lines_known,
    nothing_suggested,
    obstacle_text,
    precompile_text,
    reservation,
    saving_text,
    share_text,
    use_text,
    why_unknown,
    with_line,
)

_MOST_NAMES = 6
_MOST_NEEDS = 8

Json = dict[str, object]
Table = Sequence[dict[str, str | None]]


def hotspots_json(indexed: IndexedGraph) -> Json:
    files, found = indexed.files, edits(indexed)
    edit_of = {edit.edge: edit for edit in found}

    def ends(edge: Edge) -> Json:
        return {"from": files[edge[0]].id, "to": files[edge[1]].id}

    def file_entry(spot: Hotspot) -> Json:
        return {
            "id": files[spot.node].id,
            "path": display_path(files[spot.node]),
            "includes_all": spot.includes.total,
            "included_by_all": spot.dependants.total,
            "included_by_sources": spot.sources.total if spot.sources else None,
            "exact": spot.includes.exact and spot.dependants.exact,
            "lines": files[spot.node].lines,
            "lines_all": spot.lines.total if spot.lines else None,
            "lines_exact": bool(spot.lines and spot.lines.exact),
            "compiled_lines": spot.compiled,
        }

    def include_entry(cut: Cut) -> Json:
        edit, purpose = edit_of.get(cut.edge), uses(indexed).purpose(cut.edge)
        return ends(cut.edge) | {
            "line": indexed.includes[cut.edge].line,
            "cut": cut.pairs,
            "affected": cut.affected,
            "only_route_to": cut.dropped,
            "certain": cut.certain,
            "cut_lines": cut.lines.total if cut.lines else None,
            "use": purpose.kind,
            "names": [{"name": name.text, "line": name.line, "file": files[name.file].id} for name in purpose.names],
            "instead": [files[node].id for node in edit.instead] if edit else [],
            "dependants_need": list(map(ends, edit.dependants_need)) if edit else [],
            "dependants_unlisted": edit.unlisted if edit else 0,
            "saves_lines": edit.lines if edit else None,
            "saves_compiled_lines": edit.compiled if edit else None,
            "cut_compiled_lines": cut.compiled,
            "reason": _reason(indexed, cut.edge) or None,
            "public": is_public(indexed, cut.edge[0]),
            "changes": changes(edit) if edit else [],
        }

    def changes(edit: Edit) -> list[Json]:
        return [
            {"file": files[file].id, "line": line, "remove": removes, "add": adds}
            for file, line, removes, adds in line_changes(indexed, edit)
        ]

    def ranked_entry(edit: Edit) -> Json:
        return ends(edit.edge) | {
            "line": indexed.includes[edit.edge].line,
            "trial": edit.needs_trial,
            "saves_lines": edit.lines,
            "saves_compiled_lines": edit.compiled,
            "share": round(edit.saving / ranking(indexed).whole, 6),
            "changes": changes(edit),
        }

    def precompile_entry(precompile: Precompile) -> Json:
        return {
            "headers": precompile.headers,
            "sources": sorted(display_path(indexed.graph.by_id[source]) for source in precompile.lines),
            "lines": sum(precompile.lines.values()),
            "language": precompile.language,
            "build": precompile.build,
            "cmake": "\n".join(cmake_lines(precompile)),
        }

    return {
        "files": [file_entry(spot) for spot in hotspots(indexed)],
        "externals": [file_entry(spot) for spot in external_hotspots(indexed)],
        "includes": list(map(include_entry, cuts(indexed))),
        "external_includes": [
            ends(cut.edge)
            | {
                "line": indexed.includes[cut.edge].line,
                "spared": cut.spared,
                "certain": cut.certain,
                "cut_compiled_lines": cut.compiled,
            }
            for cut in external_cuts(indexed)
        ],
        "try_first": [ends(edit.edge) for edit in try_first(found)],
        "ranking": list(map(ranked_entry, ranking(indexed).worthwhile)),
        "whole_build_lines": ranking(indexed).whole if indexed.graph.libraries else None,
        "precompile": list(map(precompile_entry, indexed.graph.precompile)),
    }


def _reason(indexed: IndexedGraph, edge: Edge) -> str:
    """Why an include is not suggested, though its includer names nothing of it."""
    if not indexed.graph.uses or not seems_spare(indexed, edge):
        return why_unknown(indexed, uses(indexed).purpose(edge))
    edit = editor(indexed).edit(edge)
    if isinstance(edit, Obstacle):
        return obstacle_text(indexed, edit)
    return "what it brings may be needed in a way that only a compiler can tell" if edit.needs_trial else ""


def hotspots_text(indexed: IndexedGraph, top: int) -> Iterator[str]:
    spots = hotspots(indexed)
    found = [cut for cut in cuts(indexed) if not is_plainly_needed(indexed, cut.edge)]
    outside = [cut for cut in external_cuts(indexed) if not is_plainly_needed(indexed, cut.edge)]
    yield from _precompile(indexed, top)
    yield from _try_first(indexed, top)
    if indexed.graph.libraries:
        ranked: list[Cut | ExternalCut] = sorted([*found[:top], *outside[:top]], key=lambda cut: -(cut.compiled or 0))
        rows = [
            {
                "Compiled": _figure(cut.compiled),
                "Share": share_text(cut.compiled, ranking(indexed).whole),
                "Include": _include(indexed, cut.edge),
            }
            for cut in ranked
            if cut.compiled
        ]
        yield from _table("Includes that cost the compiler most", rows[:top])
    yield from _file_table(indexed, "Most depended on", [spot for spot in spots if spot.dependants.total][:top])
    pulling = (spot for spot in spots if spot.includes.total)
    heaviest = sorted(
        pulling,
        key=lambda spot: (-(spot.compiled or 0), -(spot.lines.total if spot.lines else 0), -spot.includes.total),
    )
    yield from _file_table(indexed, "Pull in the most", heaviest[:top])
    yield from _file_table(indexed, "External headers", external_hotspots(indexed)[:top])
    largest = [cut for cut in found if cut.certain and cut.pairs][:top]
    yield from _table("Includes by cut", [_cut_row(indexed, cut) for cut in largest])
    sparing = [cut for cut in outside if cut.certain and cut.spared][:top]
    yield from _table(
        "Includes of external headers, by cut",
        [
            {
                "Compiled": _figure(cut.compiled),
                "Spares": plural(cut.spared, "file"),
                "Include": _include(indexed, cut.edge),
            }
            for cut in sparing
        ],
    )
    if uncertain := sum(not cut.certain for cut in cuts(indexed)):
        yield f"The cuts of {plural(uncertain, 'include')} are uncertain, as the input is incomplete; --json has them."
    weighed = ", and its lines are the lines of those files" if weights(indexed).known else ""
    yield f"A cut adds up the files that each file would no longer reach without an include{weighed}."
    yield "It is not compile time, and does not mean that the include is safe to remove."
    if indexed.graph.libraries:
        yield "Compiled lines are those that the compiler reads, system headers too; a cut's are over the whole build."
    else:
        yield PROJECT_LINES_ONLY if weighed else no_lines_known(indexed.graph)


def _precompile(indexed: IndexedGraph, top: int) -> Iterator[str]:
    for number, precompile in enumerate(indexed.graph.precompile[:top], start=1):
        meson = meson_lines(precompile, number)
        yield "Precompile these headers" if number == 1 else "Precompile these headers, for other sources"
        yield f"  {precompile_text(precompile, ranking(indexed).whole)}"
        yield "  For CMake:"
        yield from (f"    {line}" for line in cmake_lines(precompile))
        yield f"  For Meson, give the target `{meson.argument}`, and save this as {meson.path}:"
        yield from (f"    {line}" for line in meson.header)
        yield ""


def _try_first(indexed: IndexedGraph, top: int) -> Iterator[str]:
    if not indexed.graph.has_advice:
        return
    ranked = ranking(indexed)
    shown = ranked.worthwhile[:top]
    count = len(ranked.worthwhile)
    yield f"Try these first ({top:,} of {count:,})" if count > top else "Try these first"
    for edit in shown:
        yield from (f"  {line}" for line in _edit(indexed, edit))
    if not shown:
        yield f"  Nothing: {nothing_suggested(indexed.graph, ranked)}"
    if ranked.minor:
        yield f"  {minor_text(ranked)}; --json lists them."
    if any(edit.needs_trial for edit in shown):
        yield f"  {TRIAL}"
    if shown:
        yield f"  {CAVEAT}"
    yield ""


def _edit(indexed: IndexedGraph, edit: Edit) -> Iterator[str]:
    named = list(dict.fromkeys(name.text for name in edit.purpose.names if not edit.needs_trial))
    names = ", ".join(named[:_MOST_NAMES])
    if named and (edit.purpose.more or named[_MOST_NAMES:]):
        names += " and more"
    yield f"{_include(indexed, edit.edge)}: {use_text(edit)} {names}".rstrip()
    own, *others = line_changes(indexed, edit)
    yield f"  - #include {own.removes}"
    yield from (f"  + #include {name}" for name in own.adds)
    for file, line, _, adds in others[:_MOST_NEEDS]:
        yield f"  In {display_path(indexed.files[file])}, after line {line}:"
        yield from (f"  + #include {name}" for name in adds)
    if more := len(others[_MOST_NEEDS:]):
        yield f"  {plural(more, 'more file needs', 'more files need')} an include; --json lists them"
    saving = saving_text(edit, ranking(indexed).whole)
    public = PUBLIC if is_public(indexed, edit.edge[0]) else ""
    yield "  " + " ".join(filter(None, [f"Saves {saving}.", reservation(indexed.graph, edit), public]))


def _file_table(indexed: IndexedGraph, title: str, spots: list[Hotspot]) -> Iterator[str]:
    rows = [
        {
            "Dependants": str(spot.dependants),
            "Source files": str(spot.sources) if spot.sources else "headers only",
            "Pulls in": "-" if spot.node in indexed.externals else str(spot.includes),
            "In lines": _figure(spot.lines),
            "Compiled": _figure(spot.compiled),
            "File": display_path(indexed.files[spot.node]),
        }
        for spot in spots
    ]
    return _table(title, rows)


def _cut_row(indexed: IndexedGraph, cut: Cut) -> dict[str, str | None]:
    lost = [indexed.labels[node] for node in dropped_files(indexed, cut.edge) if node != cut.edge[1]]
    more = f" and {len(lost) - 2:,} more" if len(lost) > 2 else ""
    along = f", which brings {', '.join(lost[:2])}{more}" if lost else ""
    return {
        "Compiled": _figure(cut.compiled),
        "Lines": _figure(cut.lines),
        "Cut": f"{cut.pairs:,}",
        "Affects": plural(cut.affected, "file"),
        "Use": KIND_WORDS[uses(indexed).purpose(cut.edge).kind] if indexed.graph.uses else None,
        "Include": _include(indexed, cut.edge) + along,
    }


def _figure(count: Count | int | None) -> str | None:
    if count is None:
        return None
    return f"{count:,}" if isinstance(count, int) else str(count)


def _include(indexed: IndexedGraph, edge: Edge) -> str:
    includer, included = edge
    place = with_line(display_path(indexed.files[includer]), indexed.includes[edge].line)
    return f"{place} includes {indexed.labels[included]}"


def _table(title: str, rows: Table) -> Iterator[str]:
    """The lines of a table. A column with no known figure is left out."""
    if not rows:
        return
    heads = [head for head in rows[0] if any(row[head] for row in rows)]
    cells = [heads, *([row[head] or "unknown" for head in heads] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    yield title
    for *figures, text in cells:
        yield "  " + "  ".join([*map(str.rjust, figures, widths), text])
    yield ""
