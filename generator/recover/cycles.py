"""Where Graphviz may have drawn an edge upwards, so that rank says nothing about who includes whom."""

from collections import Counter

from generator.graph.components import components, spread, turned_round
from generator.recover.proofs import Proofs
from generator.recover.puzzle import Puzzle


class Cycles:
    """Found from reach alone: two files are in a cycle if the pictures show that each reaches the other."""

    def __init__(self, proofs: Proofs) -> None:
        ids = list(proofs.showing.keys() | proofs.listed.keys())
        number = self._number = {file_id: index for index, file_id in enumerate(ids)}
        reaches = [[number[other] for other in proofs.listed.get(file_id, ()) if other in number] for file_id in ids]
        for puzzle in proofs.puzzles:
            root = number[puzzle.root]
            if puzzle.forwards:
                reaches[root] += [number[file_id] for file_id in puzzle.at]
            else:
                for file_id in puzzle.at:
                    reaches[number[file_id]].append(root)
        self._cycles = [component for component in components(reaches) if len(component) > 1]
        self._cycle_of = {ids[node]: index for index, cycle in enumerate(self._cycles) for node in cycle}
        self._sides = {True: reaches, False: turned_round(reaches) if self._cycles else []}
        self._beyond: dict[tuple[int, bool], set[int]] = {}

    def in_or_beyond(self, puzzle: Puzzle) -> set[str]:
        """A cycle disturbs a picture only if two of its files are in it."""
        shown = Counter(self._cycle_of[file_id] for file_id in puzzle.at.keys() & self._cycle_of.keys())
        near = set()
        for cycle in (cycle for cycle, count in shown.items() if count > 1):
            key = cycle, puzzle.forwards
            if key not in self._beyond:
                self._beyond[key] = spread(self._sides[puzzle.forwards], self._cycles[cycle])
            near |= {file_id for file_id in puzzle.at if self._number[file_id] in self._beyond[key]}
        return near
