"""Patches or restores one Doxygen page, in a single step each."""

import html
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from generator.build.output import replace_file
from generator.draw.fit import PAGE_FRAME, Frame
from generator.formats.patch_marks import Mark, unpatch, wrap
from generator.formats.patch_record import SITE_FOLDER
from generator.graph.model import Direction, File
from generator.patch import editing
from generator.patch.blocks import Block, Blocks
from generator.patch.captions import NAME
from generator.problems import Unreadable
from generator.read.pages import Embed, check_whole, embeds, from_root
from generator.site.addresses import root_of
from generator.site.render.renderer import Renderer
from generator.text import decode, read_bytes

# What a 1,440 px window leaves beside a tree view and a page outline, or under doxygen-awesome-css.
_NARROW_FRAME = Frame(900, PAGE_FRAME.height)
_NARROW_SIGNS = (b'id="side-nav"', b"doxygen-awesome")
_HREF = re.compile(r'href="([^"#][^"]*)"')


class Patch(NamedTuple):
    root: Path
    captions: dict[Direction, str]
    prune: bool
    blocks: Blocks
    render: Renderer
    scratch: Path


class Patched(NamedTuple):
    """`replaced` holds the old images' paths from the root."""

    page: str
    replaced: tuple[str, ...] = ()
    added: int = 0
    warning: str | None = None


def patch_page(patch: Patch, file: File) -> Patched:
    href = file.doxygen_page or ""
    try:
        path = own_file(patch.root, href)
        data, outcome = _patched(read_bytes(str(path)), file, patch)
        replace_file(path, data, patch.scratch)
    except Unreadable as error:
        return Patched(href, warning=f"{patch.root / href}: left as it is, because {error}")
    except PermissionError as error:
        return Patched(href, warning=f"{patch.root / href}: left as it is: {error.strerror}")
    return outcome


def restore_page(root: Path, href: str, scratch: Path) -> list[Mark]:
    """Returns the marks removed. A page holds its own old markup, so one that Doxygen wrote again has none."""
    path = root / href
    if not path.is_file() or not _lies_in(root, href):
        return []
    original, marks = unpatch(read_bytes(str(path)))
    if marks:
        replace_file(path, original, scratch)
    return marks


def own_file(root: Path, href: str) -> Path:
    if not _lies_in(root, href):
        raise Unreadable("it is a symbolic link, or lies behind one")
    return root / href


def _lies_in(root: Path, href: str) -> bool:
    real = os.path.realpath(root)
    return not os.path.isabs(href) and os.path.realpath(root / href) == os.path.join(real, *href.split("/"))


def _patched(data: bytes, file: File, patch: Patch) -> tuple[bytes, Patched]:
    href = file.doxygen_page or ""
    page, marks = unpatch(data)
    check_whole(page)
    frame = _NARROW_FRAME if any(sign in page for sign in _NARROW_SIGNS) else PAGE_FRAME
    found = list(embeds(page, href, file.known_path))
    pruned = patch.prune or any(mark.pruned for mark in marks)
    edits = []
    for direction in Direction:
        own = [embed for embed in found if embed.direction is direction]
        for embed in own:
            start, image_end, end = editing.old_picture(page, embed)
            # Once pruned, the old picture's links survive only in the mark.
            kept = next((mark.linked for mark in marks if mark.direction == direction.value), None)
            linked = _old_links(page[image_end:end], href, embed, patch.root) if kept is None else kept
            mark = Mark(page[start : image_end if pruned else end], linked, direction.value, pruned)
            markup = _markup(patch.blocks.of(file.id, direction, href, frame, linked, None), patch.render)
            edits.append(editing.Edit(start, end, wrap(markup, mark)))
        heading = patch.captions[direction].replace(NAME, file.name)
        if not own and (added := _markup(patch.blocks.of(file.id, direction, href, frame, (), heading), patch.render)):
            place = editing.place_for(page, direction, found[0] if found else None)
            edits.append(editing.Edit(place, place, wrap(added, Mark())))
    outcome = Patched(href, tuple(embed.source for embed in found), len(edits) - len(found))
    if edits:
        assets = f"{root_of(href)}{SITE_FOLDER}/assets/picture"
        tags = f'<link href="{assets}.css" rel="stylesheet"/><script src="{assets}.js" defer="defer"></script>'
        place = editing.place_for_assets(page, min(edit.start for edit in edits))
        edits.insert(0, editing.Edit(place, place, wrap(tags.encode(), Mark())))
    return editing.apply(page, edits), outcome


def _markup(block: Block | None, render: Renderer) -> bytes:
    """Character references keep it right whatever encoding the page declares."""
    return render(block)[block.page].decode().encode("ascii", "xmlcharrefreplace") if block else b""


def _old_links(image_map: bytes, href: str, embed: Embed, root: Path) -> tuple[str, ...]:
    """From the site's root. A bitmap's links are in the page; an SVG has its own."""
    markup, base = image_map, href
    if embed.source.endswith(".svg") and not embed.source.startswith((".", "/")):
        with suppress(Unreadable):
            markup, base = read_bytes(str(root / embed.source)), embed.source
    links = {from_root(base, html.unescape(found)) for found in _HREF.findall(decode(markup))}
    return tuple(sorted(found for found in links if not found.endswith((".js", ".svg"))))
