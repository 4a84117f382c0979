"""Draws each file's pictures once, for both our site and Doxygen's pages."""

from functools import partial
from typing import NamedTuple

import msgspec

from generator.analyse.indexed import IndexedGraph, Traversal
from generator.build.incremental import Build
from generator.draw.file_pictures import FilePictures
from generator.draw.fit import PAGE_FRAME, Drawing, Frame
from generator.graph.model import Direction

_decode = msgspec.msgpack.Decoder(Drawing).decode


class _Root(NamedTuple):
    node: int
    direction: Direction


class Drawn(FilePictures):
    """Keeps them encoded, which makes them small, and quick to pass between processes."""

    def __init__(self, indexed: IndexedGraph, frame: Frame, turn: Build) -> None:
        super().__init__()
        self._indexed = indexed
        roots = [
            _Root(node, direction)
            for direction in Direction
            # Files with the same neighbours share a picture, so they should meet in one process.
            for node in sorted(indexed.project, key=indexed.towards(direction).next.__getitem__)
            if indexed.towards(direction).next[node]
        ]
        work = partial(_draw, FilePictures(), indexed, tuple(dict.fromkeys((PAGE_FRAME, frame))))
        self._encoded = dict(zip(roots, turn.map("Laying out", work, roots), strict=True))

    def of(self, traversal: Traversal, root: int, frame: Frame) -> Drawing:
        encoded = self._encoded.get(_Root(root, traversal.direction), {}).get(frame)
        return (
            _decode(encoded) if encoded and traversal.indexed is self._indexed else super().of(traversal, root, frame)
        )


def _draw(pictures: FilePictures, indexed: IndexedGraph, frames: tuple[Frame, ...], root: _Root) -> dict[Frame, bytes]:
    drawings = pictures.in_each(indexed.towards(root.direction), root.node, frames)
    return dict(zip(frames, map(msgspec.msgpack.encode, drawings), strict=True))
