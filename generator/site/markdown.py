"""The user's Markdown folder: `index.md`, further pages, `notes/` on files, and the images that they use.

`[[Layer.hpp]]` links to a file, and `![[Layer.hpp]]` embeds its picture.
"""

import html
import os
import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.extensions.toc import TocExtension, slugify_unicode
from markdown.inlinepatterns import HTML_RE, HtmlInlineProcessor, InlineProcessor
from markdown.preprocessors import Preprocessor
from markdown.treeprocessors import Treeprocessor
from markdown.util import AMP_SUBSTITUTE
from markupsafe import Markup

from generator.analysis.indexed import IndexedGraph
from generator.files import decode, files_below, read_bytes
from generator.model.graph import Direction, printable
from generator.model.lookup import find_file
from generator.model.paths import OutputNames
from generator.problems import Notice, Unreadable, UserError, Warnings
from generator.site.addresses import HOME, Addresses, relative
from generator.site.pages.common import Pictures
from generator.site.pages.plain import Guide
from generator.site.values import Asset, Picture, Prose

# After fenced code has been set aside, and before raw HTML is.
_LIST_PRIORITY = 22
_BLOCK_PRIORITY = 21
_BLOCK_WITH_MARKDOWN = re.compile(
    r"""^ [ ]{0,3} < (?:details|div|center|section|blockquote) \b
        (?= [^<>]*+ > (?: \s*+ <summary\b .{0,1000}? </summary> )? [ ]*+ \n [ ]*+ \n )  # a blank line follows""",
    re.IGNORECASE | re.MULTILINE | re.DOTALL | re.VERBOSE,
)
_ITEM = re.compile(r" *([-*+]|\d+\.) +\S")
# As on GitHub, these start a list right under a line of text.
_MAY_INTERRUPT = re.compile(r" *([-*+]|1\.) ")
_STEP = 4

_NEVER_CLOSED = {
    "br",
    "hr",
    "img",
    "wbr",
    "input",
    "source",
    "track",
    "col",
    "embed",
    "link",
    "meta",
    "p",
    "li",
    "td",
    "tr",
}
_CLOSING_TAG = re.compile(r"</([A-Za-z][\w-]*)\s*>")
_OPENING_TAG = re.compile(r"<([A-Za-z][^\s/<>]*+)[^<>]*+>")
_LINK = re.compile(r"""(\s(?:href|src|poster)\s*=\s*)(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))""", re.IGNORECASE)
_HTML_PRIORITY = 90
_TASK_BOX = '<input type="checkbox" disabled'

_FILE_LINK = r"(!?)\[\[([^\[\]|\n]+?)(?:\\?\|([^\[\]\n]+))?\]\]"
# Together they read Markdown as GitHub does.
_EXTENSIONS: dict[str, dict[str, bool]] = {
    "tables": {},
    "sane_lists": {},
    "footnotes": {"USE_DEFINITION_ORDER": False},
    "md_in_html": {},
    "pymdownx.superfences": {},  # fences inside lists
    "pymdownx.highlight": {"use_pygments": False},
    "pymdownx.saneheaders": {},  # a line that starts with #include is no heading
    "pymdownx.tasklist": {},
    "pymdownx.tilde": {"subscript": False},
    "pymdownx.quotes": {"callouts": True},  # > [!NOTE]
    "pymdownx.magiclink": {},  # bare URLs
}
_ELSEWHERE = re.compile(r"[A-Za-z][\w+.-]*:|/|#|$")
# Below code spans, so that `[[nodiscard]]` in backticks stays code; above escapes and ordinary links.
_FILE_LINK_PRIORITY = 185
# Stands for a picture. No text can hold it, as a NUL is taken out first.
_PICTURE = "<figure>\0{}</figure>"

_MARKDOWN = (".md", ".markdown")
# Hidden files, and what editors and merges leave behind.
_NOT_AUTHORED = re.compile(r"\..*|#.*#|.*(~|\.(bak|orig|rej|tmp|sw[op]))", re.IGNORECASE | re.DOTALL)
# YAML or TOML. A rule above ordinary text is neither.
_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t\r]*\n((?:[\w-]+ ?[:=].*?\n)??)(?:\1|\.\.\.)[ \t\r]*(?:\n|\Z)", re.DOTALL)
_TITLE = re.compile(r"""^title ?[:=][ \t]*(["']?)(.*?)\1[ \t\r]*$""", re.MULTILINE)


class ListIndents(Preprocessor):
    """Gives nested lists the four spaces that Python-Markdown wants. GitHub is content with two."""

    def run(self, lines: list[str]) -> list[str]:
        open_items: list[int] = []  # the indent of each
        indented = []
        follows_a_blank = True
        for line in lines:
            if line.strip() and (follows_a_blank or _ITEM.match(line)):
                indented += _reindented(line, open_items, follows_a_blank=follows_a_blank)
            else:
                indented.append(line)
            follows_a_blank = not line.strip()
        return indented


def _reindented(line: str, open_items: list[int], *, follows_a_blank: bool) -> list[str]:
    """What stands for a line that starts an item or a paragraph. Opens and closes the `open_items` to match."""
    indent = len(line) - len(line.lstrip(" "))
    follows_text = not (follows_a_blank or open_items)
    while open_items and indent < open_items[-1] + 2:
        open_items.pop()
    indent_of_code = open_items[-1] + 2 * _STEP if open_items else _STEP
    is_item = _ITEM.match(line)
    if indent >= indent_of_code or not (open_items or is_item):
        return [line]
    moved = " " * (_STEP * len(open_items)) + line[indent:]
    if is_item:
        open_items.append(indent)
    return ["", moved] if is_item and follows_text and _MAY_INTERRUPT.match(line) else [moved]


class MarkdownInBlocks(Preprocessor):
    """GitHub reads the Markdown after a blank line in a block such as <details>. This tells Python-Markdown to."""

    def run(self, lines: list[str]) -> list[str]:
        return _BLOCK_WITH_MARKDOWN.sub(r'\g<0> markdown="1"', "\n".join(lines)).split("\n")


def keep_open_tags_as_text(markdown: Markdown, text: str) -> None:
    """Keeps `vector<int>` as text. A tag is HTML only if it needs no closing, or the text closes one of its name."""
    names = _NEVER_CLOSED | set(_CLOSING_TAG.findall(text))
    unclosed = set(_OPENING_TAG.findall(text)) - names - {"pre", "figure"}  # which we write ourselves
    markdown.block_level_elements = [name for name in markdown.block_level_elements if name not in unclosed]
    markdown.inlinePatterns.register(_Tags(markdown, names), "html", _HTML_PRIORITY)


class _Tags(HtmlInlineProcessor):
    def __init__(self, markdown: Markdown, names: set[str]) -> None:
        super().__init__(HTML_RE, markdown)
        self._names = names

    def handleMatch(self, match: re.Match[str], data: str) -> Any:  # type: ignore[override]
        tag = _OPENING_TAG.fullmatch(match[0])
        if tag and tag[1] not in self._names and not match[0].endswith("/>"):
            return None, None, None
        return super().handleMatch(match, data)


def with_links_resolved(markup: str, resolve: Callable[[str], str]) -> str:
    def attribute(match: re.Match[str]) -> str:
        return f'{match[1]}"{html.escape(resolve(html.unescape(match[2] or match[3] or match[4] or "")))}"'

    return _OPENING_TAG.sub(lambda tag: _LINK.sub(attribute, tag[0]), markup)


class Converter:
    """Turns the user's Markdown into HTML."""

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

    def convert(self, text: str, source: str, *, is_note: bool) -> tuple[str, Prose]:
        """The title, taken from a leading heading, and the rest. A note has no title and no anchors."""
        self._source, self._embedded = source, []
        anchors = [] if is_note else [TocExtension(permalink="#", slugify=slugify_unicode)]
        markdown = Markdown(extensions=[*_EXTENSIONS, *anchors], extension_configs=_EXTENSIONS, output_format="html")
        keep_open_tags_as_text(markdown, text)
        markdown.preprocessors.register(ListIndents(), "list_indents", _LIST_PRIORITY)
        markdown.preprocessors.register(MarkdownInBlocks(), "markdown_in_blocks", _BLOCK_PRIORITY)
        tidy = _Tidy(self, markdown, takes_title=not is_note)
        markdown.inlinePatterns.register(_FileLinks(self, markdown), "file_links", _FILE_LINK_PRIORITY)
        markdown.treeprocessors.register(tidy, "tidy", 6)
        parts = re.split(_PICTURE.format(r"(\d+)"), markdown.convert(text.replace("\0", "")))
        title = Markup(markdown.postprocessors["raw_html"].run(tidy.title)).striptags()
        pieces = (self._embedded[int(part)] if index % 2 else part for index, part in enumerate(parts))
        return html.unescape(title), Prose(tuple(pieces))

    def warn(self, message: str) -> None:
        self._warnings.append(Notice("Markdown", self._source, f"{self._folder / self._source}: {message}"))

    def file_markup(self, name: str, option: str, *, embed: bool) -> Markup:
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
        """A link as it works from the page. The user wrote it from the Markdown file."""
        is_mail_address = href.startswith(AMP_SUBSTITUTE)  # which Python-Markdown spells in entities
        if is_mail_address or _ELSEWHERE.match(href):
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
    def __init__(self, converter: Converter, markdown: Markdown, *, takes_title: bool) -> None:
        super().__init__(markdown)
        self._converter = converter
        self._takes_title = takes_title
        self.title = ""

    def run(self, root: Element) -> None:
        if self._takes_title and len(root) and root[0].tag == "h1":
            self.title = "".join(root[0].itertext())
            root.remove(root[0])
        _drop_unused_footnotes(root)
        raw = self.md.htmlStash.rawHtmlBlocks
        for index, block in enumerate(raw):
            if type(block) is str:  # our own links are Markup, and right already
                labelled = block.replace(_TASK_BOX, f'{_TASK_BOX} aria-label="Done"')
                raw[index] = with_links_resolved(labelled, self._converter.resolved)
        for element in root.iter():
            for attribute in ("href", "src"):
                if attribute in element.attrib:
                    element.set(attribute, self._converter.resolved(element.attrib[attribute]))
            # Table cells are aligned by inline styles, which a content security policy blocks.
            if alignment := re.search(r"left|center|right", element.attrib.pop("style", "")):
                element.set("class", f"align-{alignment[0]}")


def _drop_unused_footnotes(root: Element) -> None:
    used = {link.get("href") for link in root.iterfind(".//a[@class='footnote-ref']")}
    for section in root.findall("div[@class='footnote']"):
        for notes in section.findall("ol"):
            notes[:] = [note for note in notes if f"#{note.get('id')}" in used]
        if not used:
            root.remove(section)


@dataclass
class Documents:
    """All that the user's Markdown folder gives. `notes` is keyed by the number of the file that each is about."""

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
        text = decode(data)
        front = _FRONT_MATTER.match(text)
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
                warnings.append(Notice("Markdown", source, f"{folder / source}: {error}"))
    return places, noted
