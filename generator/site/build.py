"""Writes every page of the site."""

from html import escape
from urllib.parse import quote, urlsplit

from generator.analyse.baseline import Baseline
from generator.analyse.cuts import cuts
from generator.build.output import publish
from generator.formats.graph_json import to_json
from generator.problems import Warnings
from generator.site.addresses import HOME
from generator.site.assets import assets
from generator.site.authoring import Document, read_documents
from generator.site.context import Site
from generator.site.cycle_page import write_cycles
from generator.site.directory_pages import write_directory, write_directory_overviews
from generator.site.file_tables import write_file_index
from generator.site.home_page import write_home
from generator.site.hotspot_page import write_hotspots
from generator.site.paging import data_script
from generator.site.redirects import write_redirects
from generator.site.rule_page import write_rules
from generator.site.session import Desk, Session
from generator.site.shared_data import shared_data


def build_site(session: Session, baseline: Baseline | None, warnings: Warnings) -> int:
    """Returns the site's size in bytes."""
    site = session.desk.site
    documents = read_documents(site, warnings)

    def write_overviews() -> None:
        _write_overviews(site, documents, baseline, warnings)
        write_redirects(site, own_pages=list(session.desk.stage.written))

    # Files with the same includes share a picture, so they should meet in one process.
    nodes = sorted(range(len(site.indexed.files)), key=site.indexed.down.next.__getitem__)
    pages: list[int | str] = [*(path for path in site.tree if path), *nodes]
    session.run("Drawing", _write_page, pages, meanwhile=write_overviews)
    manifest_size = publish(session.output, session.scratch, session.staging, session.written)
    return manifest_size + sum(written.size for written in session.written.values())


def _write_page(desk: Desk, page: int | str) -> None:
    if isinstance(page, int):
        desk.file_pages.write(page)
    else:
        write_directory(desk.site, page)


def _write_overviews(site: Site, documents: list[Document], baseline: Baseline | None, warnings: Warnings) -> None:
    for path, content in assets(site.settings.extra_css).items():
        site.put(path, content)
    site.put(".nojekyll", "")
    site.put("graph.json", to_json(site.plan.graph))
    guides = [(guide.text, guide.href or "") for guide in site.plan.guides]
    site.put("assets/data.js", data_script(shared_data(site.indexed, site.addresses, guides)))
    all_cuts = cuts(site.indexed)
    write_home(site, all_cuts, next((document for document in documents if document.page == HOME), None))
    write_file_index(site)
    write_directory_overviews(site)
    write_hotspots(site, all_cuts)
    write_cycles(site)
    write_rules(site, baseline, warnings)
    site.write_page("about.html", "about.html", "How to read this site")
    for document in documents:
        if document.page != HOME:
            site.write_page(document.page, "page.html", document.title, body=document.body)
    if site_url := site.settings.site_url:
        # A host serves this page at any depth, so its links start from the top.
        site.write_page("404.html", "404.html", "Page not found", root=urlsplit(site_url).path, canonical=None)
        site.put("sitemap.xml", _sitemap(site, site_url))


def _sitemap(site: Site, site_url: str) -> str:
    pages = [HOME, *(link.href or "" for link in site.sections + site.plan.guides), *site.addresses.pages]
    pages += [page for path, page in site.addresses.directories.items() if path]
    urls = "".join(f"<url><loc>{escape(site_url + quote(page))}</loc></url>\n" for page in pages)
    head = '<?xml version="1.0" encoding="UTF-8"?>\n<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'
    return f"{head}\n{urls}</urlset>\n"
