"""The pictures that pages hold."""

from collections.abc import Iterable, Mapping

from generator.analyse.indexed import IndexedGraph
from generator.draw.file_pictures import FilePictures
from generator.draw.file_views import pictured
from generator.draw.fit import PAGE_FRAME, Drawing, fit
from generator.draw.view import Target, View
from generator.graph.model import Direction
from generator.site.addresses import Addresses
from generator.site.values import Picture


class Pictures:
    def __init__(self, indexed: IndexedGraph, addresses: Addresses, of_files: FilePictures | None = None) -> None:
        self._indexed, self._addresses = indexed, addresses
        self._of_files = of_files or FilePictures()

    def of_file(self, node: int, direction: Direction, on_own_page: bool = False) -> Picture | None:
        traversal, addresses = pictured(self._indexed, node, direction), self._addresses
        if not traversal.next[node]:
            return None
        drawing = self._of_files.of(traversal, node, PAGE_FRAME)
        lists = f"{addresses.pages[node]}#{direction.value}-list"
        return Picture(drawing, _used(addresses.targets, drawing), addresses.dot(node, direction), on_own_page, lists)

    def fitted(self, views: Iterable[View], name: str, targets: Mapping[str, Target] | None = None) -> Picture:
        """The first view that fits, with its DOT under `name`. Without `targets`, its subjects are files."""
        drawing = fit(views, PAGE_FRAME, self._of_files.graphviz)
        return Picture(drawing, _used(targets or self._addresses.targets, drawing), f"graphs/{name}.dot")


def _used(targets: Mapping[str, Target], drawing: Drawing) -> dict[str, Target]:
    return {subject: targets[subject] for subject in drawing.view.subjects()}
