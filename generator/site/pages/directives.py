"""The rows for include lines: those that Doxygen followed, and those that it did not."""

from generator.analyse.cuts import dropped_by_include
from generator.analyse.indexed import Count, IndexedGraph, Traversal
from generator.analyse.uses import KIND_WORDS, WHY_WORDS, uses
from generator.analyse.weight import weights
from generator.graph.naming import folded
from generator.site.addresses import Addresses
from generator.site.values import Link, Part, Row

_NAMES_SHOWN = 4


class UsedName(Part, frozen=True):
    """`source` is the file that has it, if that is not the included one."""

    text: str
    line: Link | None
    source: Link | None


class Purpose(Part, frozen=True):
    kind: str
    why: str
    names: list[UsedName]
    more: int


class IncludeRow(Row, frozen=True):
    """`resolved` tells namesakes apart, where a spelling such as "util.h" does not."""

    template = "parts/directive_rows.html"
    macro = "include_row"
    target: Link
    spelled: bool
    resolved: str
    line: Link | None
    likely: bool
    condition: str | None
    remark: str
    only_route: int
    route_lines: Count | None
    certain: bool
    key: str
    purpose: Purpose | None


class NotFollowedRow(Row, frozen=True):
    """`other` is the included file, by its spelling, or the includer."""

    template = "parts/directive_rows.html"
    macro = "not_followed_row"
    other: Link
    forwards: bool
    line: Link | None
    condition: str


def include_rows(indexed: IndexedGraph, addresses: Addresses, node: int, certain: bool) -> list[IncludeRow]:
    dropped, weigh = dropped_by_include(indexed, node), weights(indexed)
    rows = []
    for other in indexed.written[node]:
        include, label, lost = indexed.includes[node, other], indexed.labels[other], dropped.get(other, 0)
        spelling = include.spelling or label
        rows.append(
            IncludeRow(
                target=Link(spelling, addresses.pages[other]),
                spelled=not (include.spelling or "-").startswith("-"),
                resolved=label if label.strip("<>") not in spelling else "",
                line=addresses.line_of(node, include.line),
                likely=include.evidence == "likely",
                condition=include.condition,
                remark=_remark(indexed, node, other),
                only_route=lost.bit_count(),
                route_lines=weigh.count(lost) if lost else None,
                certain=certain,
                key=addresses.keys[other],
                purpose=_purpose(indexed, addresses, node, other),
            )
        )
    return rows


def _purpose(indexed: IndexedGraph, addresses: Addresses, node: int, other: int) -> Purpose | None:
    if not indexed.graph.uses or other == node or (found := uses(indexed).purpose((node, other))).why == "external":
        return None
    names = [
        UsedName(
            name.text, addresses.line_of(node, name.line), None if name.file == other else addresses.links[name.file]
        )
        for name in found.names[:_NAMES_SHOWN]
    ]
    more = found.more + len(found.names) - len(names)
    return Purpose(KIND_WORDS[found.kind], WHY_WORDS[found.why] if found.why else "", names, more)


def _remark(indexed: IndexedGraph, node: int, other: int) -> str:
    if indexed.files[node].is_scanned:
        written = (indexed.includes[node, other].spelling or "")[1:-1].lstrip("./")
        path = indexed.files[other].known_path
        is_misspelled = not path.endswith(written) and folded(path).endswith(folded(written.replace("\\", "/")))
        return "itself" if other == node else "spelled so that only Windows finds it" * is_misspelled
    if other == node:
        return "itself: probably a name clash"
    return "probably a name clash" if (node, other) in indexed.clashes else ""


def not_followed_rows(traversal: Traversal, addresses: Addresses, node: int) -> list[NotFollowedRow]:
    indexed, forwards = traversal.indexed, traversal.forwards
    rows = []
    for other in indexed.possible.written[node] if forwards else indexed.possible.up.next[node]:
        includer, included = traversal.edge(node, other)
        if skipped := indexed.not_followed.get((includer, included)):
            link = Link(skipped.spelling, addresses.pages[other]) if forwards else addresses.links[other]
            rows.append(NotFollowedRow(link, forwards, addresses.line_of(includer, skipped.line), skipped.condition))
    return rows
