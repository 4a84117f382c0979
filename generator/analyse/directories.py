"""The directory tree."""

from dataclasses import dataclass, field

from generator.analyse.indexed import IndexedGraph


@dataclass
class Directory:
    """`files` lie directly in it; `file_count` counts those below it too."""

    path: str
    files: list[int] = field(default_factory=list)
    children: dict[str, "Directory"] = field(default_factory=dict)
    file_count: int = 0

    def all_files(self) -> list[int]:
        """In it and below it."""
        below = [self]
        for directory in below:
            below += directory.children.values()
        return [node for directory in below for node in directory.files]


def directory_tree(indexed: IndexedGraph) -> dict[str, Directory]:
    """Every directory by path, parents first; the root's path is empty. Files of unknown path are in none."""
    root = Directory("")
    found = {"": root}
    placed = (node for node in indexed.project if indexed.files[node].path is not None)
    for node in sorted(placed, key=lambda node: (indexed.files[node].directory or "").casefold()):
        directory = root
        root.file_count += 1
        for name in filter(None, (indexed.files[node].directory or "").split("/")):
            if name not in directory.children:
                path = f"{directory.path}/{name}".lstrip("/")
                found[path] = directory.children[name] = Directory(path)
            directory = directory.children[name]
            directory.file_count += 1
        directory.files.append(node)
    return found
