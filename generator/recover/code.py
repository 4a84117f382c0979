"""Adds to the graph what the code in the listings tells."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from generator.graph.components import spread
from generator.graph.model import File, Include, IncludeGraph, printable
from generator.graph.uses import Reason, Use
from generator.read.code import Code
from generator.read.facts import Facts
from generator.read.vocabulary import Vocabulary, vocabulary
from generator.recover.origins import Used, names_used

_NAMES_KEPT = 4
_LIBRARY_HEADER = re.compile(r"<[^.]*(\.h|\.hpp)?>")
# A header with this many includes is an umbrella if it names something from less than a quarter of them.
_MANY_INCLUDES = 8


def with_code(graph: IncludeGraph, facts: Facts) -> IncludeGraph:
    code = {record.id: record.code for record in facts.pages + facts.xml if record.code}
    files = (file._replace(lines=code[file.id].lines) if file.id in code else file for file in graph.files)
    return with_uses(replace(graph, files=tuple(files)), code)


def with_uses(graph: IncludeGraph, code: dict[str, Code]) -> IncludeGraph:
    return replace(graph, uses=tuple(_Uses(graph, code).all())) if code else graph


class _Uses:
    def __init__(self, graph: IncludeGraph, code: dict[str, Code]) -> None:
        self._files = graph.project_files
        self._code = [code.get(file.id) for file in self._files]
        self._number = number = {file.id: node for node, file in enumerate(self._files)}
        self._includes: list[list[Include]] = [[] for _ in self._files]
        for include in graph.includes:
            self._includes[number[include.includer]].append(include)
        self._reasons = [dict(self._placed_apart(node)) for node in range(len(self._files))]
        # Names come by any include. Only a plain one leads to a file that can be included in its own right.
        self._any: list[list[int]] = [[] for _ in self._files]
        self._plain: list[list[int]] = [[] for _ in self._files]
        for includer, included in [one.ends for one in graph.includes] + [one.ends for one in graph.not_followed]:
            if included in number:
                self._any[number[includer]].append(number[included])
        for node, includes in enumerate(self._includes):
            heads = (include.included for include in includes if include.included not in self._reasons[node])
            self._plain[node] = [number[head] for head in heads if head in number]

    def _placed_apart(self, node: int) -> Iterator[tuple[str, Reason]]:
        if not self._code[node]:
            return
        parts = set(self._parts(node))
        for include in self._includes[node]:
            if include.condition:
                yield include.included, "conditional"
            elif include in parts:
                yield include.included, "amid code"

    def all(self) -> Iterator[Use]:
        stems = [_stem(file).encode() for file in self._files]
        used = names_used(list(map(self._vocabulary, range(len(self._files)))), stems, self._any)
        for node, code in enumerate(self._code):
            if code:
                yield from self._of(node, code, used[node])

    def _vocabulary(self, node: int) -> Vocabulary:
        """A file that is included amid the code, such as a template's body, counts on its includer's includes."""
        if not (code := self._code[node]):
            return vocabulary(b"")
        parts = (self._code[self._number[one.included]] for one in self._parts(node) if one.included in self._number)
        return code.names._replace(mentions=b" ".join(part.names.mentions for part in (code, *parts) if part))

    def _parts(self, node: int) -> list[Include]:
        start = code.start if (code := self._code[node]) else None
        return [include for include in self._includes[node] if start and (include.line or 0) > start]

    def _is_unseen(self, part: Include) -> bool:
        if part.included in self._number:
            return not self._code[self._number[part.included]]
        return not _LIBRARY_HEADER.fullmatch(part.spelling or part.included)

    def _unnamed_needs(self, node: int, code: Code, used: Used) -> Iterator[tuple[str, Reason]]:
        file, plain = self._files[node], self._plain[node]
        mostly_unnamed = len(plain) >= _MANY_INCLUDES and 4 * sum(head in used for head in plain) < len(plain)
        has_unseen_part = any(map(self._is_unseen, self._parts(node)))
        for other in (self._files[head] for head in plain):
            if file.is_source and _stem(file).lower() == _stem(other).lower():
                yield other.id, "own header"
            elif code.start is None or not code.has_statements or (mostly_unnamed and not file.is_source):
                yield other.id, "umbrella"
            elif has_unseen_part:
                yield other.id, "unseen part"

    def _of(self, node: int, code: Code, used: Used) -> Iterator[Use]:
        file, reasons = self._files[node], self._reasons[node] | dict(self._unnamed_needs(node, code, used))
        direct = [include.included for include in self._includes[node] if include.included in self._number]
        names = defaultdict(set, {self._files[origin].id: words for origin, words in used.items()})
        doors, first_lines = self._doors(node, set(used)), code.first_lines()
        for part in self._parts(node):
            if part.included in names:  # what a part takes from itself is no use of it
                names[part.included] = names[part.included] & first_lines.keys()
        for other in sorted({*direct, *reasons, *names}):
            lines = sorted((word not in first_lines, first_lines.get(word, 0), word) for word in names[other])
            shown = {printable(word.decode(errors="replace")): line for _, line, word in lines[:_NAMES_KEPT]}
            yield Use(file.id, other, shown, len(lines) - len(shown), doors.get(other), reasons.get(other))

    def _doors(self, node: int, origins: set[int]) -> dict[str, str]:
        """For each origin that no plain includes lead to, the nearest file that can stand for it."""
        origins = origins.difference(self._any[node])
        if not origins:
            return {}
        includable = spread(self._plain, self._any[node])
        if origins <= includable:
            return {}
        door = {other: other for other in sorted(includable)}
        queue = list(door)
        for tail in queue:
            for head in self._any[tail]:
                if head not in door:
                    door[head] = door[tail]
                    queue.append(head)
        return {self._files[origin].id: self._files[door[origin]].id for origin in origins - includable}


def _stem(file: File) -> str:
    return file.name.rpartition(".")[0]
