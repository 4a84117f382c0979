"""Fits each file's picture. Files with the same neighbours differ only in the root box, so they share the rest."""

from generator.analyse.indexed import Traversal
from generator.draw.file_views import file_views, title_of
from generator.draw.fit import Drawing, Frame, fit
from generator.draw.view import View, root_box

_KEPT = 500


class FilePictures:
    def __init__(self) -> None:
        self._recent: dict[object, Drawing] = {}

    def of(self, traversal: Traversal, root: int, frame: Frame) -> Drawing:
        box = root_box(traversal.indexed, root)
        heads = traversal.next[root]
        # In a cycle the root is among its own neighbours' neighbours, so its picture is like no other.
        in_cycle = traversal.height[root] in map(traversal.height.__getitem__, heads)
        kinds = tuple(traversal.proved[root]), tuple(traversal.essential[root])
        key = traversal, frame, box.width, tuple(heads), kinds, root if in_cycle else None
        if key not in self._recent:
            if len(self._recent) >= _KEPT:
                self._recent.clear()
            self._recent[key] = fit(file_views(traversal, root), frame)
        view, layout = self._recent[key]
        boxes = [box, *view.boxes[1:]]
        return Drawing(View(title_of(traversal, root), boxes, view.arrows, view.reversed, view.notes), layout)
