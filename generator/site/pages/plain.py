"""Pages that show nothing of the graph, and one under each of Doxygen's page names, so that old links still land."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from html import escape
from urllib.parse import quote, urlsplit

from generator.analysis.indexed import IndexedGraph
from generator.model.paths import folded
from generator.site.addresses import Addresses
from generator.site.values import Asset, Link, Page, Prose

# Only names that Doxygen could have written; a graph.json may say anything. No name of a further page is one.
_PAGE_NAME = re.compile(r'(d[0-9a-f]/d[0-9a-f]{2}/)?(?![a-z]+~)[^\\/:*?"<>|.]{1,200}\.(x?html?|shtml|php)')


class AboutPage(Page, frozen=True):
    template = "about.html"


class Guide(Page, frozen=True):
    """One of the user's Markdown pages."""

    template = "page.html"
    body: Prose


class NotFoundPage(Page, frozen=True):
    template = "404.html"
    root: str
    canonical: None = None
    doxygen_root: None = None


ABOUT = AboutPage("about.html", "How to read this site")


def not_found_page(site_url: str) -> NotFoundPage:
    """The 404 page. A host serves this page at any depth, so its links start from the top."""
    return NotFoundPage("404.html", "Page not found", urlsplit(site_url).path)


def sitemap(site_url: str, pages: Iterable[str]) -> Asset:
    urls = "".join(f"<url><loc>{escape(site_url + quote(page))}</loc></url>\n" for page in pages)
    head = '<?xml version="1.0" encoding="UTF-8"?>\n<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'
    return Asset("sitemap.xml", f"{head}\n{urls}</urlset>\n")


class Redirect(Page, frozen=True):
    template = "redirect.html"
    targets: list[Link]


def redirects(indexed: IndexedGraph, addresses: Addresses, own_pages: Iterable[str]) -> Iterator[Redirect]:
    """A page under each of Doxygen's names, which leads to ours.

    The site's own pages win a clash. Names that differ only in case share one page that offers both.
    """
    taken = set(map(folded, own_pages))
    sharing: dict[str, dict[int, str]] = defaultdict(dict)
    for node in indexed.project:
        name = indexed.files[node].doxygen_page
        if name and _PAGE_NAME.fullmatch(name) and len(name.encode()) < 250 and folded(name) not in taken:
            sharing[folded(name)][node] = name
    for names in sharing.values():
        targets = [addresses.links[node] for node in names]
        yield Redirect(min(names.values()), targets[0].text, targets)
