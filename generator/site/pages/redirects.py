"""A page under each of Doxygen's page names, so that the links in the old maps still land."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from generator.analyse.indexed import IndexedGraph
from generator.graph.naming import folded
from generator.site.addresses import Addresses
from generator.site.values import Link, Page

# Only names that Doxygen could have written; a graph.json may say anything. No name of a further page is one.
_PAGE_NAME = re.compile(r'(d[0-9a-f]/d[0-9a-f]{2}/)?(?![a-z]+~)[^\\/:*?"<>|.]{1,200}\.(x?html?|shtml|php)')


class Redirect(Page, frozen=True):
    template = "redirect.html"
    targets: list[Link]


def redirects(indexed: IndexedGraph, addresses: Addresses, own_pages: Iterable[str]) -> Iterator[Redirect]:
    """The site's own pages win a clash. Names that differ only in case share one page that offers both."""
    taken = set(map(folded, own_pages))
    sharing: dict[str, dict[int, str]] = defaultdict(dict)
    for node in indexed.project:
        name = indexed.files[node].doxygen_page
        if name and _PAGE_NAME.fullmatch(name) and len(name.encode()) < 250 and folded(name) not in taken:
            sharing[folded(name)][node] = name
    for names in sharing.values():
        targets = [addresses.links[node] for node in names]
        yield Redirect(min(names.values()), targets[0].text, targets)
