"""The shapes in a laid-out picture."""

import re


def points_of(text):
    numbers = [float(number) for number in re.findall(r"-?[\d.]+", text)]
    return [complex(*numbers[at : at + 2]) for at in range(0, len(numbers), 2)]


def along(path):
    """Points along a spline."""
    controls, times = points_of(path), [count / 16 for count in range(17)]
    pieces = (controls[at : at + 4] for at in range(0, len(controls) - 1, 3))
    return [
        (1 - t) ** 3 * a + 3 * t * (1 - t) * ((1 - t) * b + t * c) + t**3 * d for a, b, c, d in pieces for t in times
    ]


def inside(point, frame, margin=0.0):
    x, y, width, height = frame
    return x - margin <= point.real <= x + width + margin and y - margin <= point.imag <= y + height + margin
