"""Fits each file's picture. Files with the same neighbours differ only in the root box, so they share the rest."""

from generator.analyse.indexed import Traversal
from generator.draw.excerpt import kind_of
from generator.draw.file_views import file_views, title_of
from generator.draw.fit import Drawing, Frame, fit_each
from generator.draw.folding import counterparts
from generator.draw.layout import Graphviz
from generator.draw.view import View, root_box

_KEPT = 500


class FilePictures:
    def __init__(self) -> None:
        self.graphviz = Graphviz()
        self._recent: dict[object, list[Drawing]] = {}

    def of(self, traversal: Traversal, root: int, frame: Frame) -> Drawing:
        (drawing,) = self.in_each(traversal, root, (frame,))
        return drawing

    def in_each(self, traversal: Traversal, root: int, frames: tuple[Frame, ...]) -> list[Drawing]:
        """The largest frame comes first."""
        box = root_box(traversal.indexed, root)
        heads = traversal.next[root]
        # In a cycle the root is among its own neighbours' neighbours, so its picture is like no other.
        in_cycle = traversal.height[root] in map(traversal.height.__getitem__, heads)
        kinds = (
            tuple([kind_of(traversal, root, head) for head in heads]),
            tuple(traversal.essential[root]),
            counterparts(traversal, root),
        )
        key = traversal, frames, box.width, tuple(heads), kinds, root if in_cycle else None
        if key not in self._recent:
            if len(self._recent) >= _KEPT:
                self._recent.clear()
            self._recent[key] = list(fit_each(file_views(traversal, root), frames, self.graphviz))
        title = title_of(traversal, root)
        return [
            Drawing(View(title, [box, *view.boxes[1:]], view.arrows, view.reversed, view.caption), layout)
            for view, layout in self._recent[key]
        ]
