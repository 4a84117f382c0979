"""Paths: matching one by its end, the shortest that tells a file from its namesakes, and where its page is."""

import hashlib
import posixpath
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import NamedTuple
from unicodedata import normalize

from generator.model.graph import File, IncludeGraph

_UNSAFE = re.compile(r"[^\w.+-]")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_LONGEST_SEGMENT = 180
_DEEPEST = 12


_C = """assert complex ctype errno fenv float inttypes limits locale math setjmp signal stdalign stdarg stdatomic
stdbit stdbool stddef stdint stdio stdlib string threads time uchar wchar wctype"""
_POSIX = """aio alloca byteswap dirent dlfcn elf endian err error execinfo fcntl features fnmatch getopt glob grp iconv
langinfo libgen link malloc memory netdb paths poll pthread pwd regex sched search semaphore spawn strings syscall
syslog tar termios ucontext unistd utime wait"""
_WINDOWS = "conio direct io process share windows winsock winsock2"
_SYSTEM_NAMES = {f"{stem}.h" for stem in f"{_C} {_POSIX} {_WINDOWS}".split()}
_SYSTEM_FOLDERS = ("sys/", "arpa/", "net/if", "netinet/", "linux/", "asm/", "bits/")


def is_system_name(name: str) -> bool:
    return name in _SYSTEM_NAMES or name.startswith(_SYSTEM_FOLDERS)


ESCAPES = (
    {"_": "__"}
    | {char: f"_{code}" for code, char in enumerate(":/<>*&|.!", start=1)}
    | {char: f"_0{code}" for code, char in zip("0123456789abcdefghijkl", ", {}?^%()+=$\\@][#\"~';`", strict=True)}
)


def folded(name: str) -> str:
    """A key that is equal for names that macOS or Windows take for the same file."""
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

    def claim(self, path: str, *, keeps_ending: bool = False) -> str:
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
    """Each end of a path, the shortest first: `a/b/c.h` gives `c.h`, `b/c.h` and `a/b/c.h`."""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in reversed(range(len(parts)))]


def ends_with(path: str, end: str) -> bool:
    return path == end or path.endswith(f"/{end}")


def shared_start(paths: Iterable[Sequence[str]]) -> tuple[str, ...]:
    """The leading parts that all the paths have in common."""
    shared = []
    for parts in zip(*paths, strict=False):
        if len(set(parts)) > 1:
            break
        shared.append(parts[0])
    return tuple(shared)


def shared_folders(paths: Sequence[Sequence[str]]) -> int:
    """How many leading folders these files' paths have in common."""
    return len(shared_start(path[:-1] for path in paths))


def _grouped(files: Iterable[File], *, fold: bool) -> Iterable[list[File]]:
    groups = defaultdict(list)
    for file in files:
        groups[folded(file.name) if fold else file.name].append(file)
    return groups.values()


def composed(text: str) -> str:
    """Text in one Unicode form, since macOS and Linux may spell a name with different code points."""
    return normalize("NFC", text)


class Shift(NamedTuple):
    """The folders to take off the front of a path, and those to put there."""

    off: str = ""
    on: str = ""

    def apply(self, path: str) -> str:
        return self.on + path.removeprefix(self.off)


def shift_between(path: str, other: str) -> Shift | None:
    if ends_with(other, path):
        return Shift(on=other.removesuffix(path))
    return Shift(off=path.removesuffix(other)) if ends_with(path, other) else None


class PathIndex:
    """Finds the paths that end in a given one, and those that it ends in."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._whole: dict[str, list[int]] = defaultdict(list)
        self._by_name: dict[str, list[tuple[int, str]]] = defaultdict(list)
        self._by_end: dict[str, list[int]] = defaultdict(list)
        for place, path in enumerate(map(composed, paths)):
            self._whole[path].append(place)
            self._by_name[path.rpartition("/")[2]].append((place, path))

    def equal(self, path: str) -> list[int]:
        return self._whole.get(composed(path), [])

    def longer(self, path: str) -> list[int]:
        path = composed(path)
        # Most names are never asked about, so the ends of their paths are listed only now.
        for place, namesake in self._by_name.pop(path.rpartition("/")[2], ()):
            for end in path_ends(namesake)[:-1]:
                self._by_end[end].append(place)
        return self._by_end.get(path, [])

    def shorter(self, path: str) -> list[list[int]]:
        """The paths that this one ends in. Those of one length together, the longest first."""
        return [places for end in path_ends(path)[-2::-1] if (places := self.equal(end))]

    def only(self, path: str) -> int | None:
        """The one path that fits in any of these ways."""
        matches = [self.equal(path), self.longer(path), *self.shorter(path)]
        fits = [place for places in matches for place in places[:2]]
        return fits[0] if len(fits) == 1 else None


def in_repository(paths: Collection[str], tracked: Collection[str]) -> dict[str, str]:
    """The tracked file for each path that has one. Among namesakes, the shift that fits the most files decides."""
    names = {composed(path).rpartition("/")[2] for path in paths}
    rivals = [path for path in sorted(tracked) if composed(path).rpartition("/")[2] in names]
    index = PathIndex(rivals)
    sole = {path: rivals[place] for path in paths if (place := index.only(path)) is not None}
    votes = Counter(shift_between(composed(path), composed(other)) for path, other in sole.items())
    commonest = [shift for shift, _ in votes.most_common(1) if shift]
    found: dict[str, str] = {}
    for shift in [*commonest, Shift()]:
        for path in paths:
            if places := index.equal(shift.apply(composed(path))):
                found.setdefault(path, rivals[places[0]])
    return sole | found


def mangle(name: str, *, fold_case: bool) -> str:
    """The id for this end of a path, such as `Oven_8h` for `Oven.h`."""
    stem = "".join(map(_mangled_folding_case if fold_case else _mangled, name))
    if len(stem) < 128:
        return stem
    return stem[:96] + hashlib.md5(stem.encode(), usedforsecurity=False).hexdigest()


@cache
def _mangled(char: str) -> str:
    if not char.isascii():
        return "".join(f"_x{byte:02X}" for byte in char.encode(errors="replace"))
    return ESCAPES.get(char, char)


@cache
def _mangled_folding_case(char: str) -> str:
    return f"_{char.lower()}" if "A" <= char <= "Z" else _mangled(char)
