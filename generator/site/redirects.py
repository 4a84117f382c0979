"""A page under each of Doxygen's page names, so that the links in the old maps still land."""

import re
from collections import defaultdict
from collections.abc import Collection

from generator.graph.naming import folded
from generator.site.context import Site

# Only names that Doxygen could have written; a graph.json may say anything.
_PAGE_NAME = re.compile(r'(d[0-9a-f]/d[0-9a-f]{2}/)?[^\\/:*?"<>|.]{1,200}\.(x?html?|shtml|php)')


def write_redirects(site: Site, own_pages: Collection[str]) -> None:
    """The site's own pages win a clash. Names that differ only in case share one page that offers both."""
    taken = set(map(folded, own_pages))
    sharing = defaultdict(list)
    for node in site.indexed.project:
        name = site.indexed.files[node].doxygen_page
        if name and _PAGE_NAME.fullmatch(name) and len(name.encode()) < 250 and folded(name) not in taken:
            sharing[folded(name)].append((name, node))
    for named in sharing.values():
        page = min(named)[0]
        targets = [site.file_link(page, node) for _, node in named]
        site.put(page, site.theme.render("redirect.html", {"targets": targets}))
