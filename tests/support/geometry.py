"""The shapes in a laid-out picture."""

import re


def strokes(path):
    """The points along each stroke of an SVG path."""
    found, x, y = [], 0, 0
    for command, arguments in re.findall(r"([A-Za-z])([^A-Za-z]*)", path):
        numbers = [int(number) for number in re.findall(r"-?\d+", arguments)]
        steps = [complex(*numbers[at : at + 2]) for at in range(0, len(numbers), 2)]
        here = complex(x, y)
        if command in "Mm":
            found.append([steps[0] + (here if command == "m" else 0)])
        elif command == "c":
            first, second, end = steps
            times = [count / 12 for count in range(1, 13)]
            found[-1] += [here + 3 * t * (1 - t) * ((1 - t) * first + t * second) + t**3 * end for t in times]
        elif command == "l":
            for step in steps:
                found[-1].append(found[-1][-1] + step)
        else:
            end = {"V": complex(x, numbers[0]), "H": complex(numbers[0], y)}[command]
            pieces = int(abs(end - here) // 4) + 1
            found[-1] += [here + (end - here) * count / pieces for count in range(1, pieces + 1)]
        x, y = found[-1][-1].real, found[-1][-1].imag
    return [stroke for stroke in found if len(stroke) > 1]


def shaft_and_tip(path):
    """The points of an arrow's line, and the point of its head."""
    (head,) = (stroke for stroke in strokes(path) if len(stroke) == 3 and abs(abs(stroke[0] - stroke[2]) - 6) < 0.1)
    (shaft,) = (stroke for stroke in strokes(path) if stroke != head)
    return shaft, head[1]


def inside(point, frame, margin=0.0):
    x, y, width, height = frame
    return x - margin <= point.real <= x + width + margin and y - margin <= point.imag <= y + height + margin
