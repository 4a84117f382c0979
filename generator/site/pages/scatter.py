"""The hotspot chart: how much each file pulls in, against how much depends on it."""

from math import log1p

from generator.analyse.hotspots import Hotspot
from generator.draw.view import shortened, text_width
from generator.site.values import Link, Part

WIDTH, HEIGHT = 1340, 400
LEFT, RIGHT, TOP, BOTTOM = 64, 1320, 22, 350
_MOST_POINTS = 300
_MOST_LABELS = 14


class Point(Part, frozen=True):
    x: int
    y: int
    link: Link
    spot: Hotspot
    label: str
    label_x: int


class Chart(Part, frozen=True):
    points: list[Point]
    x_ticks: list[tuple[int, int]]
    y_ticks: list[tuple[int, int]]
    left_out: int
    size: tuple[int, int] = (WIDTH, HEIGHT)
    plot: tuple[int, int, int, int] = (LEFT, TOP, RIGHT, BOTTOM)


def scatter(links: list[Link], spots: list[Hotspot]) -> Chart | None:
    """Both axes are logarithmic. Files with the same figures share a point."""
    if len(spots) < 2:
        return None
    most_x = max(spot.dependants.total for spot in spots)
    most_y = max(spot.includes.total for spot in spots)

    def x_of(count: int) -> int:
        return round(LEFT + 12 + (RIGHT - LEFT - 24) * log1p(count) / log1p(most_x or 1))

    def y_of(count: int) -> int:
        return round(BOTTOM - 12 - (BOTTOM - TOP - 24) * log1p(count) / log1p(most_y or 1))

    distinct: dict[tuple[int, int], Hotspot] = {}
    for spot in sorted(spots, key=lambda spot: -(spot.dependants.total + 1) * (spot.includes.total + 1)):
        distinct.setdefault((x_of(spot.dependants.total), y_of(spot.includes.total)), spot)
    points: list[Point] = []
    labelled: list[tuple[int, int, int]] = []
    for (x, y), spot in list(distinct.items())[:_MOST_POINTS]:
        file = links[spot.node]
        label = shortened(file.text)
        width = text_width(label)
        start = x + 9 if x + 9 + width <= RIGHT else x - 9 - width
        crowded = any(
            abs(y - at) < 16 and start < end + 14 and begin < start + width + 14 for begin, end, at in labelled
        )
        if len(points) < 3 * _MOST_LABELS and len(labelled) < _MOST_LABELS and not crowded:
            labelled.append((start, start + width, y))
        else:
            label = ""
        points.append(Point(x, y, file, spot, label, start))
    return Chart(
        points[::-1],
        [(x_of(tick), tick) for tick in _ticks(most_x)],
        [(y_of(tick), tick) for tick in _ticks(most_y)],
        len(spots) - len(points),
    )


def _ticks(most: int) -> list[int]:
    return [tick for tick in (0, *(digit * 10**power for power in range(7) for digit in (1, 3))) if tick <= most]
