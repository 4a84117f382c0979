"""The user's Markdown folder: `index.md`, further pages, `notes/` on files, and the images that they use."""

import posixpath
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from generator.graph.lookup import find_file
from generator.graph.naming import OutputNames
from generator.problems import Unreadable, UserError, Warnings
from generator.site.addresses import HOME
from generator.site.context import Link, Site
from generator.text import decode, read_bytes

_MARKDOWN = (".md", ".markdown")


class Document(NamedTuple):
    page: str
    title: str
    body: Markup


def read_documents(site: Site, warnings: Warnings) -> list[Document]:
    """Renders the Markdown, and adds the guides and notes to the site's plan."""
    folder = site.settings.pages
    if folder is None:
        return []
    from generator.site.markdown_pages import MarkdownRenderer

    sources = _sources(folder)
    places, noted = _places(site, folder, sources, warnings)
    renderer = MarkdownRenderer(site, folder, places, warnings)
    documents = []
    for source, page in places.items():
        try:
            data = read_bytes(str(folder / source))
        except Unreadable as error:
            raise UserError(f"{folder / source}: not read, because {error}") from error
        if not source.lower().endswith(_MARKDOWN):
            site.put(page, data)
            continue
        title, body = renderer.render(decode(data), source, is_note=source in noted)
        if source in noted:
            site.plan.notes[noted[source]] = site.plan.notes.get(noted[source], Markup()) + body
        elif page == HOME:
            documents.append(Document(page, title, body))
        else:
            documents.append(Document(page, title or Path(source).stem, body))
            site.plan.guides.append(Link(documents[-1].title, page))
    return documents


def _sources(folder: Path) -> list[str]:
    found = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return sorted(source for source in found if not any(part.startswith(".") for part in source.split("/")))


def _places(site: Site, folder: Path, sources: list[str], warnings: Warnings) -> tuple[dict[str, str], dict[str, str]]:
    """Where each source ends up in the site, and which file each note is about."""
    names = OutputNames()
    places, noted = {}, {}
    for source in sources:
        stem, extension = posixpath.splitext(source)
        if extension.lower() not in _MARKDOWN:
            places[source] = f"pages/{names.claim(source)}"
        elif stem == "index":
            places[source] = HOME
        elif not source.startswith("notes/"):
            places[source] = f"pages/{names.claim(f'{stem}.html')}"
        else:
            try:
                noted[source] = find_file(site.plan.graph, stem.removeprefix("notes/")).id
                places[source] = site.addresses.pages[site.indexed.number[noted[source]]]
            except UserError as error:
                warnings.append(f"{folder / source}: {error}")
    return places, noted
