"""What `graph` writes: the picture of a file, a directory or the architecture, in a format for other tools."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from generator.analysis.architecture import Architecture
from generator.analysis.directories import directory_tree
from generator.analysis.indexed import IndexedGraph
from generator.analysis.levels import Aside
from generator.draw.dot import DotWriter
from generator.draw.file_views import file_views, full_view, pictured
from generator.draw.layout import PAGE_FRAME, Drawing, Graphviz, fit
from generator.draw.level_views import aside_in_words, directory_title, level_views, overview_title, whole_view
from generator.draw.mermaid import to_mermaid
from generator.draw.svg import to_plain_svg
from generator.draw.view import Target, View
from generator.model.graph import Direction
from generator.model.lookup import files_called, find_file, pasted_path
from generator.model.paths import ends_with
from generator.problems import UserError, Warnings, did_you_mean, plural, some_of
from generator.settings import SiteSettings
from generator.site.addresses import ARCHITECTURE, Addresses, targets_of


class Request(NamedTuple):
    """What `graph` was asked for. It has no `name` if that is the architecture."""

    name: str | None
    direction: Direction
    depth: int | None
    full: bool
    format: str


class Subject(NamedTuple):
    """What is to be drawn. `views` has only one if the request is for the full picture. A fold leads to `page`."""

    views: Iterable[View]
    targets: Mapping[str, Target]
    page: str = ""


def export(indexed: IndexedGraph, request: Request, settings: SiteSettings, warnings: Warnings) -> bytes:
    path = "" if request.name is None else _directory_called(indexed, request.name)
    if path is None:
        subject = _file(indexed, request, settings)
    else:
        subject = _level(Architecture(indexed, () if path else settings.components, warnings), path, request, settings)
    site_url = settings.site_url or ""

    def target(name: str) -> Target:
        return replace(subject.targets[name], href=f"{site_url}{subject.targets[name].href}")

    # A full picture may be huge, so it is laid out only for the formats that need it.
    graphviz = Graphviz()
    drawing = None if request.full else fit(subject.views, PAGE_FRAME, graphviz)
    view = drawing.view if drawing else next(iter(subject.views))
    sideways = bool(drawing and drawing.layout.sideways)
    if request.format == "svg":
        return to_plain_svg(
            drawing or Drawing(view, graphviz.layout(view, sideways=False)), target, site_url + subject.page
        )
    if request.format == "mermaid":
        return to_mermaid(view, warnings, sideways=sideways).encode()
    dot = DotWriter()(view, target, sideways=sideways)
    return graphviz.render(dot, "png", view.title) if request.format == "png" else dot.encode()


def _directory_called(indexed: IndexedGraph, name: str) -> str | None:
    """The directory that a name means. None if it means a file, as it does if a file has it and it does not end in a
    slash.
    """
    must_be = name.endswith(("/", "\\"))
    if not name or (not must_be and files_called(indexed.graph, name)):
        return None
    wanted, tree = pasted_path(name).removesuffix("/"), directory_tree(indexed)
    if wanted in ("", "."):
        return ""
    if wanted in tree:
        return wanted
    found = [path for path in tree if ends_with(path, wanted)]
    if len(found) > 1:
        raise UserError(f'"{name}" could be {some_of([f"{path}/" for path in found], 12)}. Give more of the path.')
    if must_be and not found:
        raise UserError(f'no directory is called "{name}".{did_you_mean(name, (f"{path}/" for path in tree if path))}')
    return found[0] if found else None


def _file(indexed: IndexedGraph, request: Request, settings: SiteSettings) -> Subject:
    node = indexed.number[find_file(indexed.graph, request.name or "").id]
    traversal, addresses = pictured(indexed, node, request.direction), Addresses(indexed, (), settings.links)
    if not request.full:
        return Subject(file_views(traversal, node, request.depth), addresses.targets, addresses.pages[node])
    return Subject([full_view(traversal, node, request.depth)], addresses.targets)


def _level(architecture: Architecture, path: str, request: Request, settings: SiteSettings) -> Subject:
    if request.direction is Direction.INCLUDED_BY:
        raise UserError("--included-by is for a file. A picture of directories shows both directions.")
    if path:
        level, title = architecture.around(path, request.depth or 1), directory_title(path)
    else:
        level = architecture.at_depth(request.depth) if request.depth else architecture.overview
        title = overview_title(architecture)
    if request.full:
        level = architecture.with_drawn(level, *Aside)
    if not level.dependencies:
        between = f"{path}/ and another directory" if path else "two directories at this level"
        unplaced = " The input does not tell the directory of every file." if architecture.unplaced else ""
        raise UserError(f"there is nothing to draw: no known include links {between}.{unplaced}")
    views = [whole_view(architecture, level, title)] if request.full else list(level_views(architecture, level, title))
    notes = [aside_in_words(level)]
    if architecture.unplaced:
        notes.append(f"Leaves out {plural(architecture.unplaced, 'file')} of unknown directory.")
    views = [dataclasses.replace(view, caption=" ".join(filter(None, [view.caption, *notes]))) for view in views]
    addresses = Addresses(architecture.indexed, architecture.tree, settings.links)
    cards_page = addresses.directories[path] if path else ARCHITECTURE
    return Subject(views, targets_of(architecture, addresses, level, cards_page))
