"""Headers that a build may find though the listing lacks them: those that git ignores, or that are not made yet."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from generator.files import MEGABYTE, read_text
from generator.language.directives import Directive
from generator.model.digraph import reachable_from
from generator.model.paths import is_system_name
from generator.problems import Unreadable
from generator.source.database import SearchPath
from generator.source.files import Files
from generator.source.search import Namesakes
from generator.source.walk import Walk, Walker, always, heads

# An include, a line that the build fills in, or protobuf's import.
_MAY_INCLUDE = re.compile(r"^[ \t]*(#[ \t]*include|[@$]|\{[{%]|import\b)", re.MULTILINE)


class UnlistedMatch(NamedTuple):
    """An include line, and an unlisted file that it may mean."""

    includer: str
    line: Directive
    spelling: str
    target: str


class Unlisted:
    def __init__(self, files: Files, walker: Walker, search: SearchPath) -> None:
        """`search` has the user's own folders. What these find is settled."""
        self._files, self._walker, self._search = files, walker, search
        self._fitting = cache(Namesakes(files.tree.unlisted_code).fitting)
        self.has_template = cache(self._has_template)

    def follow(self, listed: Walk) -> tuple[list[UnlistedMatch], Walk]:
        """The unlisted files that could matter, as they lead back into the project or are made from its templates.

        Returns the ways into them, and their own includes. Any other file stays out of the graph, and so of the site.
        """
        if not self._files.tree.unlisted_code:
            return [], {}
        walk, leads = dict(listed), []
        waiting = list(walk)
        for path in waiting:
            for lead in self._leads_from(path, walk):
                leads.append(lead)
                if lead.target not in walk:
                    further = self._walker.walk([lead.target], self._search, always, known=walk)
                    walk |= further
                    waiting += further
        if not leads:
            return [], {}
        includers: dict[str, list[str]] = defaultdict(list)
        for path in walk:
            for head in heads(walk, path):
                includers[head].append(path)
        for lead in leads:
            includers[lead.target].append(lead.includer)
        ours = [path for path in walk if self._files.real(path) in self._files.listed]
        ours += [lead.target for lead in leads if self.has_template(os.path.basename(lead.target))]
        mattering = reachable_from(includers, ours)
        further = {path: lines for path, lines in walk.items() if path in mattering and path not in listed}
        return [lead for lead in leads if lead.target in mattering], further

    def _leads_from(self, path: str, walk: Walk) -> Iterator[UnlistedMatch]:
        if not self._files.is_own(path):
            return
        for line, meanings in walk[path].items():
            for spelling, match in meanings:
                name = spelling[1:-1]
                if not self._fitting(name):
                    continue
                if "." not in name or is_system_name(name) or line.keyword in ("embed", "module"):
                    continue
                if self._files.finder.search(path, spelling, self._search).path:
                    continue
                for target in map(self._files.finder.located, self._fitting(name)):
                    # A mere copy of a known file, as an install makes, leads nowhere new.
                    if self._names_in([target]) - self._names_in(match.candidates):
                        yield UnlistedMatch(path, line, spelling, target)

    def _names_in(self, paths: Iterable[str]) -> set[str]:
        return {line.spelling for path in paths for line in self._files.outline(path).directives.includes}

    def _has_template(self, name: str) -> bool:
        """Whether the project makes a header of this name, from a template that may include others."""
        for template in self._files.templates.get(name, ()):
            with suppress(Unreadable):
                if _MAY_INCLUDE.search(read_text(self._files.tree.on_disk(template), MEGABYTE)):
                    return True
        return False
