"""Which edits are worth making: suggestions, which the names in the code vouch for, and trials, for `fix` to judge."""

from bisect import insort
from collections.abc import Callable, Iterable
from typing import NamedTuple

from generator.analysis.advice import uses
from generator.analysis.compiled import compiled_lines
from generator.analysis.cuts import cuts, dropped, external_cuts
from generator.analysis.edits import Edit, editor
from generator.analysis.indexed import IndexedGraph, derived_once, weights
from generator.model.bitset import members
from generator.model.digraph import Edge

# A saving below this share of the whole is folded away.
LEAST_SHARE = 0.001
_MOST_TRIALS_SHOWN = 100
# An include whose use is unknown for one of these reasons may still be spare, which only a compiler can tell.
_WORTH_A_TRIAL = ("external", "hidden", "effect", "shared name", "pasted", "unnamed")
_MUST_STAY = ("own header", "forced", "pragma", "kept")


class Ranking(NamedTuple):
    """The edits that save at least `LEAST_SHARE` of the `whole`, the largest first; and the suggestions below it."""

    whole: int
    worthwhile: list[Edit]
    minor: list[Edit]


@derived_once
def ranking(indexed: IndexedGraph) -> Ranking:
    whole = whole_lines(indexed)
    least = max(1, LEAST_SHARE * whole)
    suggested = try_first(edits(indexed))
    trials = worth_a_trial(indexed, _MOST_TRIALS_SHOWN, least)
    worthwhile = _ranked(edit for edit in (*suggested, *trials) if edit.saving >= least)
    return Ranking(whole, worthwhile, [edit for edit in suggested if edit.saving < least])


def whole_lines(indexed: IndexedGraph) -> int:
    """What a saving is a share of: the lines that the build compiles or, without one, that all files reach."""
    if compiled := compiled_lines(indexed):
        return compiled.whole_build
    return sum(weights(indexed).total(indexed.down.reach[node]) for node in indexed.project)


@derived_once
def edits(indexed: IndexedGraph) -> list[Edit]:
    """The suggestions: one for each include that only passes on or shows no use, if it can go without harm."""
    if not indexed.graph.uses:
        return []
    made = (editor(indexed).edit(edge) for edge in indexed.includes if seems_spare(indexed, edge))
    return _ranked(edit for edit in made if isinstance(edit, Edit) and not edit.needs_trial)


def seems_spare(indexed: IndexedGraph, edge: Edge) -> bool:
    return uses(indexed).purpose(edge).kind in ("passes_on", "none_seen")


def try_first(found: Iterable[Edit]) -> list[Edit]:
    return [edit for edit in found if edit.saving > 0]


def worth_a_trial(
    indexed: IndexedGraph, most: int, least_saving: float = 1, accepts: Callable[[Edit], bool] = bool
) -> list[Edit]:
    """The edits that would save most, of those that only a compiler can judge. There are none without a database."""
    if not compiled_lines(indexed):
        return []
    # No edit saves more than its include's cut, so most need not be worked out.
    bounds = {cut.edge: cut.compiled or 0 for cut in cuts(indexed)}
    bounds |= {cut.edge: cut.compiled or 0 for cut in external_cuts(indexed)}
    found: list[Edit] = []
    for edge in sorted(bounds, key=lambda edge: (-bounds[edge], edge)):
        cannot_rank = len(found) >= most and bounds[edge] <= found[most - 1].saving
        if cannot_rank or bounds[edge] < least_saving:
            break
        if _may_be_tried(indexed, edge):
            edit = editor(indexed).edit(edge)
            if isinstance(edit, Edit) and edit.needs_trial and edit.saving >= least_saving and accepts(edit):
                insort(found, edit, key=_by_saving)
    return found[:most]


def _may_be_tried(indexed: IndexedGraph, edge: Edge) -> bool:
    """Whether an include is worth a trial: not if its use is plain, its file is generated, or someone has said that it
    must stay.
    """
    if indexed.files[edge[0]].generated:
        return False
    purpose = uses(indexed).purpose(edge)
    if purpose.kind == "used" or (purpose.kind == "unknown" and purpose.why not in _WORTH_A_TRIAL):
        return False
    if not indexed.includes[edge].line or uses(indexed).reason(edge) or _is_a_used_external(indexed, edge):
        return False
    lost = members(dropped(indexed, edge)) if edge[1] in indexed.project else []
    return not any(indexed.files[node].kept_by_setting for node in (*edge, *lost))


def is_plainly_needed(indexed: IndexedGraph, edge: Edge) -> bool:
    """Whether nobody could remove an include. It has a cut too, but rankings leave it out."""
    includer, included = (indexed.files[node] for node in edge)
    is_own_header = includer.name.rpartition(".")[0].lower() == included.name.rpartition(".")[0].lower()
    if includer.is_source and not included.external and is_own_header:
        return True
    if not indexed.graph.has_advice:
        return False
    if includer.generated or uses(indexed).reason(edge) in _MUST_STAY:
        return True
    # A header might do with less, such as a forward declaration. A source that uses a header has no such way out.
    if not includer.is_source:
        return False
    is_used = uses(indexed).purpose(edge).kind == "used" or _is_a_used_external(indexed, edge)
    return is_used or uses(indexed).reason(edge) == "precompiled"


def _is_a_used_external(indexed: IndexedGraph, edge: Edge) -> bool:
    includer, included = (indexed.files[node] for node in edge)
    return included.external and (included.name in includer.standard_headers or included.id in includer.used_externals)


def _by_saving(edit: Edit) -> tuple[int, int, Edge]:
    return -edit.saving, -edit.lines, edit.edge


def _ranked(found: Iterable[Edit]) -> list[Edit]:
    return sorted(found, key=_by_saving)
