"""The lists on a file's page: what it includes and what includes it, directly or not."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from markupsafe import Markup

from generator.analyse.cuts import dropped_by_include
from generator.analyse.indexed import Count, Traversal
from generator.site.addresses import folder_of, link
from generator.site.context import Link, Site
from generator.site.paging import Listing, Question, RowGroup, paged, split

# Past this many files reached by the average file, writing every indirect list out would fill gigabytes.
# Such lists then stop at the nearest files, and a script loads the rest from the shared data.
_MOST_PAIRS_A_FILE = 500
_NEAREST_ROWS = 100


class Lists(NamedTuple):
    """One direction. `usual_evidence` is that of the direct rows that carry no mark."""

    direct_count: Count
    all_count: Count
    direct: Listing
    usual_evidence: str
    indirect: Listing
    left_to_script: int
    externals: Listing | None


class FileLists:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._indexed = indexed = site.indexed
        self._include_row = site.theme.row("include_row")
        self._name_row = site.theme.row("name_row")
        self._row = lru_cache(maxsize=200_000)(self._render_row)
        pairs = sum(indexed.down.reach[node].bit_count() for node in indexed.project)
        self._writes_all = pairs <= _MOST_PAIRS_A_FILE * len(indexed.project)

    def lists(self, node: int, traversal: Traversal) -> Lists:
        site, indexed = self._site, self._indexed
        page, label, name = site.addresses.pages[node], indexed.labels[node], traversal.direction.value
        evidence = {other: indexed.includes[traversal.edge(node, other)].evidence for other in traversal.next[node]}
        proved = Counter(how for how in evidence.values() if how != "likely")
        usual = proved.most_common(1)[0][0] if proved else ""
        further = chain.from_iterable(islice(traversal.levels(node), 1, None))
        indirect = list(further if self._writes_all else islice(further, _NEAREST_ROWS))
        count = traversal.count(node)
        sure = traversal.sure_reach[node]
        indirect_groups = self._by_directory(
            page, indirect, lambda other: "" if count.sure == count.total or sure >> other & 1 else "likely"
        )
        asking = Listing(why=Question(site.addresses.keys[node], name))
        if traversal.forwards:
            title, look = f"{label} includes", Listing(style="directives")
            direct_groups = [RowGroup(self._directives(page, node))]
        else:
            title, look = f"{label} is included by", None
            direct_groups = self._by_directory(
                page, evidence, lambda other: "" if evidence[other] == usual else evidence[other]
            )
        return Lists(
            direct_count=traversal.direct_count(node),
            all_count=count,
            direct=paged(site, page, name, f"{title}, directly", split(direct_groups), look),
            usual_evidence=usual,
            indirect=paged(site, page, f"{name}-all", f"{title}, indirectly", split(indirect_groups), asking),
            left_to_script=traversal.reach[node].bit_count() - 1 - len(evidence) - len(indirect),
            externals=self._externals(page, node, indirect) if traversal.forwards else None,
        )

    def _directives(self, page: str, node: int) -> list[Markup]:
        site, indexed, down = self._site, self._indexed, self._indexed.down
        dropped = dropped_by_include(indexed, node)
        certain = down.count(node).exact
        rows = []
        for other in indexed.written[node]:
            include, label = indexed.includes[node, other], indexed.labels[other]
            spelling = include.spelling or label
            rows.append(
                self._include_row(
                    target=Link(spelling, link(page, site.addresses.pages[other])),
                    spelled=include.spelling is not None,
                    # A spelling such as "util.h" does not tell namesakes apart.
                    resolved=label if label.strip("<>") not in spelling else "",
                    line=site.line_link(page, (node, other)),
                    evidence=include.evidence,
                    external=other in indexed.externals,
                    itself=other == node,
                    implied=other in dropped and other not in down.essential[node],
                    only_route=dropped.get(other, 0).bit_count(),
                    certain=certain,
                    key=site.addresses.keys[other],
                )
            )
        return rows

    def _externals(self, page: str, node: int, indirect: list[int]) -> Listing:
        """The external headers that come in only through other files."""
        indexed, written = self._indexed, self._indexed.written
        first = indexed.externals.start
        reached = {head for tail in (*indexed.down.next[node], *indirect) for head in written[tail] if head >= first}
        up = indexed.up
        rows = [
            self._row(
                folder_of(page),
                other,
                "" if not indexed.likely or up.sure_reach[other] >> node & 1 else "likely",
            )
            for other in sorted(reached.difference(written[node]))
        ]
        return paged(
            self._site,
            page,
            "external",
            f"{indexed.labels[node]} reaches these external headers",
            split([RowGroup(rows)]),
        )

    def _by_directory(self, page: str, nodes: Iterable[int], mark: Callable[[int], str]) -> list[RowGroup]:
        folder, files, directories = folder_of(page), self._indexed.files, self._site.addresses.directories
        grouped: dict[str | None, list[Markup]] = defaultdict(list)
        for node in sorted(nodes):
            grouped[files[node].directory].append(self._row(folder, node, mark(node)))
        if grouped.keys() <= {None, ""}:
            return [RowGroup([row for rows in grouped.values() for row in rows])]
        groups = [
            RowGroup(
                grouped[path],
                Link(f"{path}/" if path else "Top level", link(page, directories.get(path, directories[""]))),
            )
            for path in sorted(path for path in grouped if path is not None)
        ]
        return groups + ([RowGroup(grouped[None], Link("Directory unknown", None))] if None in grouped else [])

    def _render_row(self, folder: str, node: int, mark: str) -> Markup:
        return self._name_row(self._site.file_link(folder, node), mark)
