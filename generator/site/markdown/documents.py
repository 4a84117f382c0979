"""The user's Markdown folder: `index.md`, further pages, `notes/` on files, and the images that they use."""

import os
import posixpath
import re
from dataclasses import dataclass, field
from pathlib import Path

from generator.analyse.indexed import IndexedGraph
from generator.build.cache import files_below
from generator.graph.lookup import find_file
from generator.graph.model import printable
from generator.graph.naming import OutputNames
from generator.problems import Unreadable, UserError, Warnings
from generator.site.addresses import HOME, Addresses
from generator.site.markdown.converter import Converter
from generator.site.pages.pictures import Pictures
from generator.site.pages.plain import Guide
from generator.site.values import Asset, Prose
from generator.text import decode, read_bytes

_MARKDOWN = (".md", ".markdown")
# Hidden files, and what editors and merges leave behind.
_NOT_AUTHORED = re.compile(r"\..*|#.*#|.*(~|\.(bak|orig|rej|tmp|sw[op]))", re.IGNORECASE | re.DOTALL)
# YAML or TOML. A rule above ordinary text is neither.
_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t\r]*\n((?:[\w-]+ ?[:=].*?\n)??)(?:\1|\.\.\.)[ \t\r]*(?:\n|\Z)", re.DOTALL)
_TITLE = re.compile(r"""^title ?[:=][ \t]*(["']?)(.*?)\1[ \t\r]*$""", re.MULTILINE)


@dataclass
class Documents:
    """`notes` is keyed by the number of the file that each is about."""

    introduction: Guide | None = None
    guides: list[Guide] = field(default_factory=list)
    notes: dict[int, Prose] = field(default_factory=dict)
    attachments: list[Asset] = field(default_factory=list)


def read_documents(
    folder: Path | None, indexed: IndexedGraph, addresses: Addresses, pictures: Pictures, warnings: Warnings
) -> Documents:
    documents = Documents()
    if folder is None:
        return documents
    places, noted = _places(folder, indexed, addresses, warnings)
    converter = Converter(indexed, addresses, pictures, folder, places, warnings)
    for source, page in places.items():
        try:
            data = read_bytes(str(folder / source))
        except Unreadable as error:
            raise UserError(f"{folder / source}: not read, because {error}") from error
        if not source.lower().endswith(_MARKDOWN):
            documents.attachments.append(Asset(page, data))
            continue
        front = _FRONT_MATTER.match(text := decode(data))
        title, body = converter.convert(text[front.end() if front else 0 :], source, is_note=source in noted)
        if not title and front and (named := _TITLE.search(front[2])):
            title = printable(named[2])
        if source in noted:
            earlier = documents.notes.get(noted[source], Prose(()))
            documents.notes[noted[source]] = Prose(earlier.pieces + body.pieces)
        elif page == HOME:
            documents.introduction = documents.introduction or Guide(page, title, body)
        else:
            documents.guides.append(Guide(page, title or printable(Path(source).stem), body))
    return documents


def _sources(folder: Path) -> list[str]:
    found = (Path(path).relative_to(folder) for path in files_below([folder]) if os.path.isfile(path))
    return sorted(path.as_posix() for path in found if not any(map(_NOT_AUTHORED.fullmatch, path.parts)))


def _places(
    folder: Path, indexed: IndexedGraph, addresses: Addresses, warnings: Warnings
) -> tuple[dict[str, str], dict[str, int]]:
    """Where each source ends up in the site, and which file each note is about."""
    names = OutputNames()
    places, noted = {}, {}
    for source in _sources(folder):
        stem, extension = posixpath.splitext(source)
        if extension.lower() not in _MARKDOWN:
            places[source] = f"pages/{names.claim(source, keeps_ending=True)}"
        elif stem == "index":
            places[source] = HOME
        elif not source.startswith("notes/"):
            places[source] = f"pages/{names.claim(f'{stem}.html', keeps_ending=True)}"
        else:
            try:
                noted[source] = indexed.number[find_file(indexed.graph, stem.removeprefix("notes/")).id]
                places[source] = addresses.pages[noted[source]]
            except UserError as error:
                warnings.append(f"{folder / source}: {error}")
    return places, noted
