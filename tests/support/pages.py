"""Reading built pages."""

import os
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from lxml import html


def parse(path):
    return html.document_fromstring(Path(path).read_bytes(), html.HTMLParser(encoding="utf-8"))


def words(path, selector="//main"):
    return " ".join(" ".join(element.text_content() for element in parse(path).xpath(selector)).split())


def broken_links(site, within="/"):
    """Local links to files or anchors that do not exist, below the elements that the XPath `within` selects."""

    @cache
    def anchors(path):
        return set(parse(path).xpath("//@id | //a/@name"))

    broken = []
    for page in Path(site).rglob("*.*html"):
        document = parse(page)
        targets = document.xpath(f"{within.rstrip('/')}//@*[name()='href' or name()='src']")
        for url in map(urlsplit, targets):
            if url.scheme or url.path.startswith("/"):
                continue
            target = Path(os.path.normpath(page.parent / unquote(url.path))) if url.path else page
            is_anchor = url.fragment and "=" not in url.fragment
            if not target.is_file() or (is_anchor and unquote(url.fragment) not in anchors(target)):
                broken.append((page.name, url.geturl()))
    return broken
