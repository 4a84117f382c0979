"""Pages that show nothing of the graph."""

from collections.abc import Iterable
from html import escape
from urllib.parse import quote, urlsplit

from generator.site.values import Asset, Page, Prose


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
    """A host serves this page at any depth, so its links start from the top."""
    return NotFoundPage("404.html", "Page not found", urlsplit(site_url).path)


def sitemap(site_url: str, pages: Iterable[str]) -> Asset:
    urls = "".join(f"<url><loc>{escape(site_url + quote(page))}</loc></url>\n" for page in pages)
    head = '<?xml version="1.0" encoding="UTF-8"?>\n<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'
    return Asset("sitemap.xml", f"{head}\n{urls}</urlset>\n")
