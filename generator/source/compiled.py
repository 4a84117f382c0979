"""Turns the compiler's answers into what each file costs it to read."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from generator.model.bitset import bit_set, to_hex
from generator.model.graph import IncludeGraph, Libraries, Unit
from generator.source.answer_cache import Answer
from generator.source.database import Command
from generator.source.files import Files


def inactive_regions(answers: Mapping[Command, Answer], files: Files) -> dict[str, set[int]]:
    """For each file that the compiler opened, by real path, the regions with code that it took for no command."""
    readings: set[tuple[str, tuple[int, ...]]] = set()
    for answer in answers.values():
        if not answer.error:
            readings.update((path, tuple(answer.inactive.get(path, ()))) for path in answer.opened)
    inactive: dict[str, set[int]] = {}
    for path, regions in readings:
        inactive.setdefault(files.real(path), set(regions)).intersection_update(regions)
    return inactive


def with_code_lines(
    graph: IncludeGraph, files: Files, ids: Mapping[str, str], inactive: Mapping[str, set[int]]
) -> IncludeGraph:
    """The graph with the lines of each file that the compiler reads.

    `ids` has each project file's id by its real path.
    """
    if not inactive:
        return graph
    lines = {}
    for path in inactive.keys() & ids.keys():
        regions = files.scan(path).regions
        lines[ids[path]] = sum(region.code_lines for place, region in enumerate(regions) if place not in inactive[path])
    return replace(graph, files=tuple(file._replace(code_lines=lines.get(file.id)) for file in graph.files))


def libraries_of(
    answers: Mapping[Command, Answer], files: Files, ids: Mapping[str, str], externals: Mapping[str, set[str]]
) -> Libraries | None:
    """The libraries' files that the compiler read, with their lines.

    `externals` has the real paths that each external header's id means.
    """
    answered = {command: answer for command, answer in answers.items() if not answer.error}
    opened = set().union(*(answer.opened for answer in answered.values()))
    outside = sorted(set(map(files.real, opened)) - ids.keys())
    number_of_real = {path: number for number, path in enumerate(outside)}
    number_of = {path: number_of_real[files.real(path)] for path in opened if files.real(path) in number_of_real}

    counts: dict[int, list[int]] = defaultdict(list)
    units = []
    for command, answer in answered.items():
        pairs = zip(answer.opened, answer.lines, strict=True)
        read = [(number_of[path], lines) for path, lines in pairs if path in number_of]
        for number, lines in read:
            counts[number].append(lines)
        source = ids.get(files.real(command.source))
        if source and not command.checks_a_header:
            numbers = bit_set(number for number, _ in read)
            units.append(Unit(source, to_hex(numbers) or "0", sum(lines for _, lines in read)))
    if not units:
        return None

    includes: list[set[int]] = [set() for _ in outside]
    for lookup in set().union(*(answer.lookups for answer in answered.values())):
        if lookup.includer in number_of and lookup.found and files.real(lookup.found) in number_of_real:
            includes[number_of[lookup.includer]].add(number_of_real[files.real(lookup.found)])
    meant = {
        name: tuple(sorted(number_of_real[path] for path in paths if path in number_of_real))
        for name, paths in sorted(externals.items())
    }
    return Libraries(
        lines=tuple(round(sum(counts[number]) / len(counts[number])) for number in range(len(outside))),
        includes=tuple(tuple(sorted(some)) for some in includes),
        externals={name: numbers for name, numbers in meant.items() if numbers},
        units=tuple(sorted(units)),
    )
