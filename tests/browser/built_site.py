"""Reads the lists of a built site as a reader would: along their links, and on through their further pages."""

import json
import re
from urllib.parse import urldefrag, urljoin
from urllib.request import urlopen

from lxml import html


def numbers_in(text):
    return [int(digits.replace(",", "")) for digits in re.findall(r"\d[\d,]*", text)]


def count_in(element):
    return numbers_in(element.text_content())[0]


def with_class(element, name):
    return element.xpath(f'.//*[contains(concat(" ", @class, " "), " {name} ")]')


def target_of(link):
    return urljoin(link.base_url, link.get("href"))


class BuiltSite:
    def __init__(self, folder):
        self.folder = folder
        self._documents = {}
        self.file_at = {}
        for file in json.loads((folder / "graph.json").read_text())["files"]:
            self.file_at[self.url(file["page"])] = file["path"] or file["id"]

    def url(self, path):
        return (self.folder / path).as_uri()

    def open(self, url):
        """The page, or the element that the URL's fragment names."""
        page, fragment = urldefrag(url)
        if page not in self._documents:
            with urlopen(page) as response:
                self._documents[page] = html.fromstring(response.read().decode(), base_url=page)
        document = self._documents[page]
        return document.get_element_by_id(fragment) if fragment else document

    def files_linked(self, links):
        return [self.file_at[url] for url in map(target_of, links) if url in self.file_at]

    def members_of(self, box):
        return [self.file_at[self.url(f"files/{key}.html")] for key in box.get("data-members").split()]

    def with_further_pages(self, elements):
        links = [link for element in elements for link in element.xpath('descendant-or-self::p[@class="pager"]/a')]
        return [*elements, *(self.open(target_of(link)).find(".//main") for link in links)]

    def files_listed(self, elements):
        """The files in these lists and tables, and in the directories that they list."""
        files = []
        for element in self.with_further_pages(elements):
            files += self.files_linked(element.xpath(".//li/a | .//li/code/a | .//td[1]/a"))
            for link in element.xpath('descendant-or-self::ul[@class="names"]/li[small]/a'):
                files += self.files_opened(target_of(link))
        return files

    def files_opened(self, url):
        """What a link to a directory, to its table of files or to a part's card leads to."""
        target = self.open(url)
        if target.tag == "section":
            return self.files_listed([target])
        if target.get("id") == "im-files":
            return self.files_listed(target.xpath('following-sibling::div[@class="table"]'))
        return self.files_listed(target.xpath('.//main/ul[@class="names"] | .//main/div[@class="table"]'))

    def includes_opened(self, url):
        """The pairs of includer and included that a link to a cell's list leads to."""
        page, anchor = urldefrag(url)
        first = self.open(url)
        if first.tag == "a":
            return self.includes_opened(target_of(first))
        holders = self.with_further_pages([self.open(page)])
        lists = {found.base_url: found for holder in holders for found in holder.xpath(f'.//ul[@id="{anchor}"]')}
        return [tuple(self.files_linked(row.findall("a"))) for found in lists.values() for row in found]
