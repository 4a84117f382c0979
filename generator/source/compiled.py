"""Turns the compiler's answers into what each file costs it to read."""

from collections import defaultdict
from collections.abc import Mapping

from generator.model.digraph import bit_set
from generator.model.graph import Libraries, Unit
from generator.source.answers import Answer
from generator.source.database import Command
from generator.source.files import Files


def idle_regions(answers: Mapping[Command, Answer], files: Files) -> dict[str, set[int]]:
    """For each file that the compiler opened, by real path, the regions with code that it took for no command."""
    idle: dict[str, set[int]] = {}
    seen = {(path, tuple(one.idle.get(path, ()))) for one in answers.values() if not one.error for path in one.opened}
    for path, regions in seen:
        idle[files.real(path)] = idle.get(files.real(path), set(regions)).intersection(regions)
    return idle


def libraries_of(
    answers: Mapping[Command, Answer], files: Files, ids: Mapping[str, str], externals: Mapping[str, set[str]]
) -> Libraries | None:
    """`ids` has each project file's id by its real path, and `externals` the real paths that each external id means."""
    answered = {command: answer for command, answer in answers.items() if not answer.error}
    real = {path: files.real(path) for path in set().union(*(answer.opened for answer in answered.values()))}
    number = {path: place for place, path in enumerate(sorted(set(real.values()) - ids.keys()))}
    part = {path: number[real[path]] for path in real if real[path] in number}
    counts: dict[int, list[int]] = defaultdict(list)
    units = []
    for command, answer in answered.items():
        own = [(part[path], lines) for path, lines in zip(answer.opened, answer.lines, strict=True) if path in part]
        for place, lines in own:
            counts[place].append(lines)
        if source := ids.get(files.real(command.source)):
            units.append(Unit(source, f"{bit_set(place for place, _ in own):x}", sum(lines for _, lines in own)))
    heads: list[set[int]] = [set() for _ in number]
    for step in set().union(*(answer.steps for answer in answered.values())):
        if step.includer in part and step.found and (head := number.get(files.real(step.found))) is not None:
            heads[part[step.includer]].add(head)
    meant = {name: tuple(sorted(number[path] for path in paths if path in number)) for name, paths in externals.items()}
    return (
        Libraries(
            lines=tuple(round(sum(counts[place]) / len(counts[place])) for place in range(len(number))),
            includes=tuple(tuple(sorted(some)) for some in heads),
            externals={name: parts for name, parts in sorted(meant.items()) if parts},
            units=tuple(sorted(units)),
        )
        if units
        else None
    )
