"""Markdown with links to files: `[[Layer.hpp]]` links to one, and `![[Layer.hpp]]` embeds its picture."""

import html
import posixpath
import re
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.extensions.toc import TocExtension, slugify_unicode
from markdown.inlinepatterns import InlineProcessor
from markdown.treeprocessors import Treeprocessor
from markupsafe import Markup

from generator.analyse.indexed import IndexedGraph
from generator.graph.lookup import find_file
from generator.graph.model import Direction
from generator.problems import UserError, Warnings
from generator.site.addresses import Addresses, relative
from generator.site.markdown import lists
from generator.site.markdown.raw_html import keep_open_tags_as_text, with_links_resolved
from generator.site.pages.pictures import Pictures
from generator.site.values import Picture, Prose

_FILE_LINK = r"(!?)\[\[([^\[\]|\n]+?)(?:\\?\|([^\[\]\n]+))?\]\]"
# Fences work inside lists, and a line that starts with #include is no heading.
_EXTENSIONS = ("tables", "sane_lists", "pymdownx.superfences", "pymdownx.highlight", "pymdownx.saneheaders")
_CONFIG = {"pymdownx.highlight": {"use_pygments": False}}
_ELSEWHERE = re.compile(r"[A-Za-z][\w+.-]*:|/|#|$")
# Below code spans, so that `[[nodiscard]]` in backticks stays code; above escapes and ordinary links.
_FILE_LINK_PRIORITY = 185
# Stands for a picture. No text can hold it, as a NUL is taken out first.
_PICTURE = "<figure>\0{}</figure>"


class Converter:
    def __init__(
        self,
        indexed: IndexedGraph,
        addresses: Addresses,
        pictures: Pictures,
        folder: Path,
        places: dict[str, str],
        warnings: Warnings,
    ) -> None:
        self._indexed, self._addresses, self._pictures = indexed, addresses, pictures
        self._folder = folder
        self._places = places
        self._warnings = warnings
        self._source = ""
        self._embedded: list[Picture] = []

    def convert(self, text: str, source: str, is_note: bool) -> tuple[str, Prose]:
        """The title, taken from a leading heading, and the rest. A note has no title and no anchors."""
        self._source, self._embedded = source, []
        anchors = [] if is_note else [TocExtension(permalink="#", slugify=slugify_unicode)]
        markdown = Markdown(extensions=[*_EXTENSIONS, *anchors], extension_configs=_CONFIG, output_format="html")
        keep_open_tags_as_text(markdown, text)
        markdown.preprocessors.register(lists.ListIndents(), "list_indents", lists.PRIORITY)
        tidy = _Tidy(self, markdown, takes_title=not is_note)
        markdown.inlinePatterns.register(_FileLinks(self, markdown), "file_links", _FILE_LINK_PRIORITY)
        markdown.treeprocessors.register(tidy, "tidy", 6)
        parts = re.split(_PICTURE.format(r"(\d+)"), markdown.convert(text.replace("\0", "")))
        title = Markup(markdown.postprocessors["raw_html"].run(tidy.title)).striptags()
        pieces = (self._embedded[int(part)] if index % 2 else part for index, part in enumerate(parts))
        return html.unescape(title), Prose(tuple(pieces))

    def warn(self, message: str) -> None:
        self._warnings.append(f"{self._folder / self._source}: {message}")

    def file_markup(self, name: str, option: str, embed: bool) -> Markup:
        page = self._places[self._source]
        try:
            node = self._indexed.number[find_file(self._indexed.graph, name).id]
        except UserError as error:
            self.warn(str(error))
            return Markup("<code>{}</code>").format(name)
        if embed and option not in ("", *(direction.value for direction in Direction)):
            self.warn(f'a picture shows "includes" or "included-by", not "{option}"')
        elif embed and (picture := self._pictures.of_file(node, Direction(option or "includes"))):
            self._embedded.append(picture)
            return Markup(_PICTURE.format(len(self._embedded) - 1))
        elif embed:
            self.warn(f'{name} has no "{option or "includes"}" picture, because no such include is known')
        text = option if option and not embed else Markup("<code>{}</code>").format(name)
        return Markup('<a href="{}">{}</a>').format(relative(page, self._addresses.pages[node]), text)

    def resolved(self, href: str) -> str:
        """A relative link is written from the Markdown file; it must work from the page."""
        if _ELSEWHERE.match(href):
            return href
        path, mark, anchor = href.partition("#")
        source = posixpath.normpath(posixpath.join(posixpath.dirname(self._source), unquote(path)))
        if source in self._places:
            return relative(self._places[self._source], self._places[source]) + mark + anchor
        if not path.endswith((".html", ".json", "/")):
            self.warn(f'the link to "{path}" leads to no file in {self._folder}')
        return href


class _FileLinks(InlineProcessor):
    def __init__(self, converter: Converter, markdown: Markdown) -> None:
        super().__init__(_FILE_LINK, markdown)
        self._converter = converter

    def handleMatch(self, match: re.Match[str], data: str) -> tuple[str, int, int]:  # type: ignore[override]
        markup = self._converter.file_markup(match[2].strip(), (match[3] or "").strip(), embed=bool(match[1]))
        return self.md.htmlStash.store(markup), match.start(), match.end()


class _Tidy(Treeprocessor):
    def __init__(self, converter: Converter, markdown: Markdown, takes_title: bool) -> None:
        super().__init__(markdown)
        self._converter = converter
        self._takes_title = takes_title
        self.title = ""

    def run(self, root: Element) -> None:
        if self._takes_title and len(root) and root[0].tag == "h1":
            self.title = "".join(root[0].itertext())
            root.remove(root[0])
        raw = self.md.htmlStash.rawHtmlBlocks
        for index, block in enumerate(raw):
            if type(block) is str:  # our own links are Markup, and right already
                raw[index] = with_links_resolved(block, self._converter.resolved)
        for element in root.iter():
            for attribute in ("href", "src"):
                if attribute in element.attrib:
                    element.set(attribute, self._converter.resolved(element.attrib[attribute]))
            # Table cells are aligned by inline styles, which a content security policy blocks.
            if alignment := re.search(r"left|center|right", element.attrib.pop("style", "")):
                element.set("class", f"align-{alignment[0]}")
