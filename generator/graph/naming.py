"""What each file is called in pictures and lists, and where its page is."""

import hashlib
import posixpath
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile

from generator.graph.model import File, IncludeGraph

_UNSAFE = re.compile(r"[^\w.+-]")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_LONGEST_SEGMENT = 180
_DEEPEST = 12


def folded(name: str) -> str:
    """Equal for names that macOS or Windows take for the same file."""
    return unicodedata.normalize("NFC", name).casefold()


def safe_segment(name: str) -> str:
    """A file name that needs no quoting in a URL, and that every file system and host accepts."""
    safe = _UNSAFE.sub("-", unicodedata.normalize("NFC", name))
    if not safe or safe[0] in "_." or _WINDOWS_DEVICE.match(safe):
        safe = f"-{safe}"
    if safe.endswith("."):
        safe += "-"
    if len(safe.encode()) > _LONGEST_SEGMENT:
        start = safe.encode()[: _LONGEST_SEGMENT - 20].decode(errors="ignore")
        safe = f"{start}-{hashlib.sha256(name.encode()).hexdigest()[:12]}"
    return safe


class OutputNames:
    """Hands out relative paths that stay distinct, even with letter case folded."""

    def __init__(self) -> None:
        self._folders: dict[tuple[str, str], str] = {}
        self._taken: set[str] = set()

    def claim(self, path: str, keeps_ending: bool = False) -> str:
        *folders, name = path.split("/")[-_DEEPEST:]
        parent = ""
        for folder in folders:
            if (parent, folder) not in self._folders:
                # A folder must not take the name of a file written beside it.
                safe = re.sub(r"(?i)\.(html|dot)$", r"-\1", safe_segment(folder))
                self._folders[parent, folder] = self._unused(parent + safe, "/")
            parent = self._folders[parent, folder]
        name = safe_segment(name)
        stem, ending = posixpath.splitext(name) if keeps_ending else (name, "")
        return self._unused(parent + stem, ending)

    def _unused(self, stem: str, ending: str) -> str:
        name, number = stem + ending, 1
        while folded(name) in self._taken:
            number += 1
            name = f"{stem}~{number}{ending}"
        self._taken.add(folded(name))
        return name


def page_stems(graph: IncludeGraph) -> dict[str, str]:
    """Each file's page without `.html`. Namesakes keep the folders below the one that they share."""
    wanted = {file.id: f"external/{file.name}" for file in graph.files if file.external}
    for namesakes in _grouped(graph.project_files, fold=True):
        paths = [file.known_path.split("/") for file in namesakes]
        shared = shared_folders(paths)
        for file, path in zip(namesakes, paths, strict=True):
            wanted[file.id] = "files/" + "/".join(path[shared:])
    names = {"files": OutputNames(), "external": OutputNames()}
    stems = {}
    for file_id, stem in sorted(wanted.items(), key=lambda pair: (pair[1], pair[0])):
        top, _, rest = stem.partition("/")
        stems[file_id] = f"{top}/{names[top].claim(rest)}"
    return stems


def labels(graph: IncludeGraph) -> dict[str, str]:
    """The shortest end of each file's path that no other file shares."""
    found = {file.id: file.id for file in graph.files if file.external}
    for namesakes in _grouped(graph.project_files, fold=False):
        if len(namesakes) == 1:
            found[namesakes[0].id] = namesakes[0].name
            continue
        ends = {file.id: path_ends(file.known_path) for file in namesakes}
        uses = Counter(end for file_ends in ends.values() for end in file_ends)
        twins = Counter(file.known_path for file in namesakes)
        for file in namesakes:
            whole = file.known_path if twins[file.known_path] == 1 else f"{file.known_path} ({file.id})"
            found[file.id] = next((end for end in ends[file.id] if uses[end] == 1), whole)
            if found[file.id] == file.path == file.name:  # a bare name would pass for the only one
                found[file.id] = f"./{file.name}"
    return found


def path_ends(path: str) -> list[str]:
    """`a/b/c.h` gives `c.h`, `b/c.h` and `a/b/c.h`."""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in reversed(range(len(parts)))]


def ends_with(path: str, end: str) -> bool:
    return path == end or path.endswith(f"/{end}")


def shared_start(paths: Iterable[Sequence[str]]) -> tuple[str, ...]:
    """The leading parts that all the paths have in common."""
    return tuple(parts[0] for parts in takewhile(lambda parts: len(set(parts)) == 1, zip(*paths, strict=False)))


def shared_folders(paths: Sequence[Sequence[str]]) -> int:
    """How many leading folders these files' paths have in common."""
    return len(shared_start(path[:-1] for path in paths))


def _grouped(files: Iterable[File], fold: bool) -> Iterable[list[File]]:
    groups = defaultdict(list)
    for file in files:
        groups[folded(file.name) if fold else file.name].append(file)
    return groups.values()
