"""Patches one Doxygen page, in a single step."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from generator.build.output import replace_file
from generator.formats.patch_marks import Unpatched, unpatch, wrap
from generator.formats.patch_record import SITE_FOLDER
from generator.graph.model import Direction, File
from generator.patch import editing
from generator.patch.blocks import Block, FileBlocks
from generator.patch.directories import directory_image
from generator.patch.directory_blocks import DirectoryBlocks
from generator.patch.editing import Edit
from generator.patch.old_pictures import image_of, old_picture
from generator.patch.survey import Slot, Survey
from generator.patch.target import lies_in
from generator.problems import Unreadable
from generator.read.pages import check_whole, embeds
from generator.site.addresses import root_of
from generator.site.render.renderer import Renderer
from generator.text import read_bytes

_HOME_LINK = f'<p class="includemap-home" lang="en"><a href="{SITE_FOLDER}/index.html">Include map</a></p>'.encode()


class Job(NamedTuple):
    """A file's page; a front page; or else a directory's."""

    page: str
    file: File | None = None
    is_front: bool = False


class Patched(NamedTuple):
    """`replaced` holds the old images' paths from the root."""

    replaced: tuple[str, ...] = ()
    added: int = 0
    warning: str | None = None


class Patcher(NamedTuple):
    root: Path
    survey: Survey
    files: FileBlocks
    directories: DirectoryBlocks
    render: Renderer
    asset_version: str
    prune: bool
    scratch: Path

    def patch(self, job: Job) -> Patched:
        path = self.root / job.page
        try:
            if not lies_in(self.root, job.page):
                raise Unreadable("it is a symbolic link, or lies behind one")
            unpatched = unpatch(read_bytes(str(path)))
            page = unpatched.page
            if job.is_front:
                replace_file(path, editing.apply(page, list(editing.at_top(page, wrap(_HOME_LINK)))), self.scratch)
                return Patched()
            check_whole(page)
            if job.file:
                edits = list(self._file_edits(job.page, unpatched, job.file))
            else:
                edits = list(self._directory_edits(job.page, unpatched))
            replace_file(path, editing.apply(page, self._with_assets(job.page, page, edits)), self.scratch)
        except Unreadable as error:
            return Patched(warning=f"{path}: left as it is, because {error}")
        except PermissionError as error:
            return Patched(warning=f"{path}: left as it is: {error.strerror}")
        replaced = tuple(edit.replaces for edit in edits if edit.replaces)
        return Patched(replaced, len(edits) - len(replaced))

    def _file_edits(self, href: str, unpatched: Unpatched, file: File) -> Iterator[Edit]:
        found = list(embeds(unpatched.page, href, file.known_path))
        for direction in Direction:
            own = [embed for embed in found if embed.direction is direction]
            for embed in own:
                old = old_picture(self.root, href, unpatched, image_of(embed), self.prune)
                block = self.files.of(file.id, direction, href, old.mark.linked)
                yield Edit(old.start, old.end, wrap(_ascii(self._markup(block)), old.mark), embed.source)
            if own or Slot(file.id, direction) in self.survey.hidden:
                continue
            if (block := self.files.of(file.id, direction, href)).figure:
                place = editing.place_for(unpatched.page, direction, next(iter(found), None))
                section = self.survey.headings.around(self._markup(block), href, file.name, direction)
                yield Edit(place, place, wrap(_ascii(section)))

    def _directory_edits(self, href: str, unpatched: Unpatched) -> Iterator[Edit]:
        if image := directory_image(unpatched.page):
            old = old_picture(self.root, href, unpatched, image, self.prune)
            block = self.directories.of(href, old.mark.linked)
            yield Edit(old.start, old.end, wrap(_ascii(self._markup(block)), old.mark), image.source)

    def _with_assets(self, href: str, page: bytes, edits: list[Edit]) -> list[Edit]:
        if not edits:
            return []
        css, js = (f"{root_of(href)}{SITE_FOLDER}/assets/picture.{end}?v={self.asset_version}" for end in ("css", "js"))
        tags = f'<link href="{css}" rel="stylesheet"/><script src="{js}" defer="defer"></script>'
        place = editing.place_for_assets(page, min(edit.start for edit in edits))
        return [Edit(place, place, wrap(tags.encode())), *edits]

    def _markup(self, block: Block) -> str:
        return self.render(block)[block.page].decode()


def _ascii(markup: str) -> bytes:
    """Character references keep it right whatever encoding the page declares."""
    return markup.encode("ascii", "xmlcharrefreplace")
