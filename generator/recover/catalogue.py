"""Every file's name, path, brief and pages, from whichever inputs tell them."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from generator.doxygen.facts import DoxygenLink, Facts, Record
from generator.doxygen.names import decode_name, is_hashed, short_number, subdirs_folder, without_listing_suffix
from generator.model.graph import File, external_file, printable
from generator.model.paths import ends_with, mangle, shared_folders
from generator.recover.identity import Spellings, base_name, case_style, is_external, path_end
from generator.recover.puzzle import Puzzle

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


@dataclass
class _Entry:
    name: str | None = None
    label: str | None = None
    tree_path: str | None = None
    brief: str | None = None
    page: str | None = None
    listing: str | None = None
    url: str | None = None


class Catalogue:
    def __init__(self, facts: Facts, puzzles: list[Puzzle]) -> None:
        self._entries: dict[str, _Entry] = defaultdict(_Entry)
        self._spelled_with_folders: set[str] = set()
        self._has_whole_paths = facts.has_whole_paths
        records = facts.xml + facts.pages
        for record in records:
            self._learn_record(record)
        labelled_links = self._learn_pictures(puzzles)
        if not records:
            self._give_roots_their_pages(puzzles)

        self.paths = Spellings({file_id: self._known_path(file_id) for file_id in self.project_ids()})
        for record in records:
            labelled_links += [(link, spelling[1:-1]) for spelling, link in record.includes or () if link]
        for link, spelling in labelled_links:
            self.paths.learn(without_listing_suffix(link.stem), spelling)
        self._name_unlinked_boxes(puzzles)

    def _learn_record(self, record: Record) -> None:
        """Of two records of one file, the earlier counts."""
        entry = self._entries[record.id]
        entry.name = entry.name or record.name
        entry.label = entry.label or record.label
        entry.tree_path = entry.tree_path or record.tree_path
        entry.brief = entry.brief or record.brief
        entry.page = entry.page or record.page
        entry.listing = entry.listing or record.listing

    def _learn_pictures(self, puzzles: list[Puzzle]) -> list[tuple[DoxygenLink, str]]:
        """Returns the link and the label of each distinct box."""
        seen: set[tuple[DoxygenLink, str, bool]] = set()
        for puzzle in puzzles:
            self._learn_root(puzzle)
            for file_id, box in zip(puzzle.ids[1:], puzzle.boxes[1:], strict=True):
                if file_id and box.link and (box.link, box.label, puzzle.forwards) not in seen:
                    seen.add((box.link, box.label, puzzle.forwards))
                    self._learn_box(file_id, box.link, box.label, box.title, puzzle)
        return [(link, label) for link, label, _ in seen]

    def project_ids(self) -> list[str]:
        return [file_id for file_id in self._entries if not is_external(file_id)]

    def has_page(self, file_id: str) -> bool:
        return self._entries[file_id].page is not None

    def note_include(self, file_id: str, spelling: str, link: DoxygenLink | None) -> None:
        entry = self._entries[file_id]
        if is_external(file_id):
            entry.url = entry.url or (link.href if link and link.external else None)
            return
        entry.name = entry.name or (base_name(spelling) if self._is_nameless(file_id) else None)
        if "/" in path_end(spelling):
            self._spelled_with_folders.add(file_id)

    def _learn_root(self, puzzle: Puzzle) -> None:
        entry = self._entries[puzzle.root]
        if base_name(puzzle.picture.label):
            entry.label = puzzle.picture.label
        entry.brief = entry.brief or puzzle.boxes[0].title.strip()

    def _learn_box(self, file_id: str, link: DoxygenLink, label: str, title: str, puzzle: Puzzle) -> None:
        entry = self._entries[file_id]
        if label:
            self.note_include(file_id, label, link)
        if is_external(file_id):
            return
        if link.stem == file_id:
            entry.page = entry.page or link.href
        else:
            entry.listing = entry.listing or link.href
        # Before 1.8.15 a box without a brief has its label for a title, and 1.5 gives the wrong file's brief.
        if not puzzle.picture.shows_unlinked:
            unwrapped = title.replace("\\l", "")
            if base_name(unwrapped) == self.name(file_id):
                label, title = unwrapped, ""
            elif not puzzle.picture.numbered:
                title = ""
        entry.brief = entry.brief or title.strip()
        # An included-by picture labels every box with its path; an includes picture, with its spelling.
        if not puzzle.forwards and not entry.label and base_name(label):
            entry.label = label

    def _give_roots_their_pages(self, puzzles: list[Puzzle]) -> None:
        """Names each root's page after it, as the other pages are named. A root is never a link."""
        links = [entry.page or entry.listing or "" for entry in self._entries.values()]
        endings = Counter(link.rpartition(".")[2] for link in links if link)
        extension = max(endings, key=endings.__getitem__, default="html")
        spread_over = {link.split("/")[1] for link in links if "/" in link}
        for puzzle in puzzles:
            entry = self._entries[puzzle.root]
            if entry.page is None:
                folder = subdirs_folder(puzzle.root, spread_over) if spread_over else ""
                entry.page = f"{folder}{puzzle.root}.{extension}"

    def _name_unlinked_boxes(self, puzzles: list[Puzzle]) -> None:
        """Gives an id to each labelled box that has no link. It is an external header or, if it includes something, a
        project file with neither a page nor a listing.
        """
        style = case_style(self._entries)
        unlinked = [
            (puzzle, position, printable(box.label))
            for puzzle in sorted(puzzles, key=lambda puzzle: puzzle.forwards)
            if puzzle.picture.kind != "map"
            for position, box in enumerate(puzzle.boxes)
            if puzzle.ids[position] is None and base_name(box.label)
        ]
        includers = {
            puzzle: {tail if puzzle.forwards else head for tail, head in puzzle.picture.edges or ()}
            for puzzle in {puzzle for puzzle, _, _ in unlinked}
        }
        for puzzle, position, label in unlinked:
            if position in includers[puzzle] and not self._unlinkable(label):
                end = path_end(label)
                file_id = mangle(
                    end if self.paths.named(label) else base_name(end), fold_case=style[True] > style[False]
                )
                self._entries[file_id].label = None if puzzle.forwards else label
                self.paths.add(file_id, end)
        for puzzle, position, label in unlinked:
            fitting = self._unlinkable(label)
            if len(fitting) == 1 and fitting[0] not in puzzle.at:
                puzzle.ids[position], puzzle.at[fitting[0]] = fitting[0], position
            else:
                puzzle.ids[position] = f"<{label}>"

    def _unlinkable(self, label: str) -> list[str]:
        fitting = self.paths.fitting(label)
        return [other for other in fitting if not self._entries[other].page and not self._entries[other].listing]

    def _is_nameless(self, file_id: str) -> bool:
        return is_hashed(file_id) or short_number(file_id) is not None

    def name(self, file_id: str) -> str:
        entry = self._entries[file_id]
        return printable(entry.name or base_name(entry.label or "") or base_name(decode_name(file_id)) or file_id)

    def _end(self, file_id: str) -> str:
        end, name = decode_name(file_id), self.name(file_id)
        return end if base_name(end) == name else name

    def _known_path(self, file_id: str) -> str:
        entry = self._entries[file_id]
        return max(entry.label or "", entry.tree_path or "", self._end(file_id), key=len)

    def files(self) -> dict[str, File]:
        paths = self._resolve_paths()
        files = {}
        for file_id, entry in self._entries.items():
            if is_external(file_id):
                files[file_id] = external_file(file_id, entry.url or None)
                continue
            path, end = paths.get(file_id), self._end(file_id)
            files[file_id] = File(
                id=file_id,
                name=self.name(file_id),
                path=printable(path) if path else None,
                brief=printable(" ".join((entry.brief or "").split())) or None,
                doxygen_page=printable(entry.page or entry.listing or "") or None,
                listing=entry.listing and printable(entry.listing),
                path_end=end if path is None and "/" in end else None,
            )
        return files

    def _resolve_paths(self) -> dict[str, str]:
        entries = {file_id: self._entries[file_id] for file_id in self.project_ids()}
        # The file index starts below the folders that all files share; labels say what those are.
        above_tree: dict[str, str] = {}
        for entry in entries.values():
            if entry.label and entry.tree_path and ends_with(entry.label, entry.tree_path):
                above_tree.setdefault(_top(entry.tree_path), entry.label.removesuffix(entry.tree_path))
        paths = {}
        for file_id, entry in entries.items():
            if entry.tree_path and ("/" not in (entry.label or "") or entry.tree_path.endswith(f" {entry.label}")):
                paths[file_id] = above_tree.get(_top(entry.tree_path), "") + entry.tree_path
            elif entry.label:
                paths[file_id] = entry.label
        # With FULL_PATH_NAMES=NO a label is a bare name, which must not pass for a file at the top.
        in_folders = self._spelled_with_folders or any("/" in self._end(file_id) for file_id in entries)
        if in_folders and not self._has_whole_paths and not any("/" in path for path in paths.values()):
            return {}
        absolute = {file_id: path.split("/") for file_id, path in paths.items() if _ABSOLUTE.match(path)}
        shared = shared_folders(list(absolute.values()))
        paths |= {file_id: "/".join(parts[shared:]).lstrip("/") for file_id, parts in absolute.items()}
        # Two files cannot have one path, so it is only the end of theirs.
        uses = Counter(map(printable, paths.values()))
        return {file_id: path for file_id, path in paths.items() if uses[printable(path)] == 1}


def _top(path: str) -> str:
    return path.partition("/")[0] if "/" in path else ""
