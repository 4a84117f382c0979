"""The directory tree, and how the parts of each directory depend on each other."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from generator.analyse.indexed import Edge, IndexedGraph
from generator.graph.components import components

# Stands, among a directory's parts, for the files that lie directly in it.
OWN_FILES = ""


@dataclass
class Directory:
    """`between` holds the includes from one part to another, a part being a subdirectory or OWN_FILES."""

    path: str
    files: list[int] = field(default_factory=list)
    children: dict[str, "Directory"] = field(default_factory=dict)
    file_count: int = 0
    between: dict[tuple[str, str], list[Edge]] = field(default_factory=lambda: defaultdict(list))

    def all_files(self) -> list[int]:
        """In it and below it."""
        below = [self]
        for directory in below:
            below += directory.children.values()
        return [node for directory in below for node in directory.files]

    def busiest(self, parts: list[str], most: int) -> list[str]:
        """Those of `parts` with the most includes in and out, in their given order."""
        traffic: Counter[str] = Counter()
        for pair, edges in self.between.items():
            traffic.update(dict.fromkeys(pair, len(edges)))
        chosen = set(sorted(parts, key=lambda part: -traffic[part])[:most])
        return [part for part in parts if part in chosen]

    def part_size(self, part: str) -> int:
        return len(self.files) if part == OWN_FILES else self.children[part].file_count


def directory_tree(indexed: IndexedGraph) -> dict[str, Directory]:
    """Every directory by path, parents first; the root's path is empty. Files of unknown path are in none."""
    root = Directory("")
    found = {"": root}
    folders: dict[int, list[str]] = {}
    placed = (node for node in indexed.project if indexed.files[node].path is not None)
    for node in sorted(placed, key=lambda node: (indexed.files[node].directory or "").casefold()):
        folders[node] = [name for name in (indexed.files[node].directory or "").split("/") if name]
        directory = root
        root.file_count += 1
        for name in folders[node]:
            if name not in directory.children:
                path = f"{directory.path}/{name}".lstrip("/")
                found[path] = directory.children[name] = Directory(path)
            directory = directory.children[name]
            directory.file_count += 1
        directory.files.append(node)
    for tail in sorted(folders):
        for head in indexed.down.next[tail]:
            if head in folders and folders[tail] != folders[head]:
                directory = root
                for one, other in zip([*folders[tail], OWN_FILES], [*folders[head], OWN_FILES], strict=False):
                    if one != other:
                        directory.between[one, other].append((tail, head))
                        break
                    directory = directory.children[one]
    return found


def first_fork(tree: dict[str, Directory]) -> Directory | None:
    """The topmost directory whose parts include each other."""
    linked = [directory for directory in tree.values() if directory.between]
    return min(
        linked,
        key=lambda directory: (len(directory.path.split("/")) * bool(directory.path), -directory.file_count),
        default=None,
    )


def layered_parts(directory: Directory) -> list[str]:
    """The parts that include or are included by others, includers first as far as cycles allow."""
    parts = sorted({part for pair in directory.between for part in pair})
    number = {part: index for index, part in enumerate(parts)}
    following: list[list[int]] = [[] for _ in parts]
    balance = [0] * len(parts)
    for (one, other), edges in sorted(directory.between.items()):
        following[number[one]].append(number[other])
        balance[number[one]] -= len(edges)
        balance[number[other]] += len(edges)
    return [
        parts[index]
        for component in reversed(components(following))
        for index in sorted(component, key=lambda index: (balance[index], index))
    ]
