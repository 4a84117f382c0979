"""Tells a folder of code from one that holds Doxygen's output, saved maps or a site of ours."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from generator.doxygen.folders import GRAPH_JSON
from generator.files import MEGABYTE, files_below, read_text, shown_from
from generator.problems import Unreadable, UserError
from generator.source.git import GitFailed, tracked_in
from generator.source.tree import FolderKind, Tree, TreeListing, folder_kind, is_code, list_checkout, passed_over_code

# oven_8h__incl.map, oven_8h_source.html, a00042.html
_DOXYGEN_FILE = re.compile(r"(__incl|_8[ch](|pp|xx|c|h)(_source)?|[/\\]a\d{5}(_source)?)\.(map|dot|svg|x?html?)$")
_SAVED_MAP = re.compile(r"""<area [^<>]*(href="[^"]*\$|id="[Nn]ode\d)""")
_INCLUDED_NAME = re.compile(r"""#[ \t]*include[ \t]*["<](?:[^">\n]*/)?([^">\n/]+)""")
_MOST_UNRELATED_FILES = 20


def source_tree(given: Sequence[Path], compared: list[str], *, means_code: bool) -> Tree | None:
    """The code in some folders. None if they hold something else. With `means_code`, even a few odd files count."""
    if not all(map(Path.is_dir, given)):
        return None
    tops = sorted(set(map(os.path.realpath, given)))
    if _is_generated(tops):
        return None
    listing = list_checkout(tops, compared)
    code = _code_in(listing)
    if not code:
        _refuse_if_all_is_ignored(given, listing)
        return None
    if _is_saved_map(code[0]):
        return None
    if not means_code and _are_unrelated_files(code) and _has_other_input(tops, listing, compared):
        return None
    return Tree(tops, listing)


def _is_generated(tops: Sequence[str]) -> bool:
    kinds = {folder_kind(top, os.listdir(top)) for top in tops}
    if FolderKind.SITE in kinds:
        return True
    # Doxygen's output may hold copies of some sources, such as examples. A project's own are tracked.
    return FolderKind.DOXYGEN_OUTPUT in kinds and _are_unrelated_files(_tracked_code(tops))


def _code_in(listing: TreeListing) -> list[str]:
    code = [path for path in (*listing.files, *listing.absent) if is_code(path)]
    # MATLAB shares an ending with Objective-C.
    return code or [path for path in listing.files if path.endswith(".m") and "#import" in _text(path)]


def _has_other_input(tops: Sequence[str], listing: TreeListing, compared: list[str]) -> bool:
    saved_graphs = {os.path.join(top, GRAPH_JSON) for top in tops}.difference(compared)
    return any(path in saved_graphs or _DOXYGEN_FILE.search(path) or _is_saved_map(path) for path in listing.files)


def _tracked_code(tops: Sequence[str]) -> list[str]:
    try:
        return [path for top in tops for path in tracked_in(top) if is_code(path)]
    except GitFailed:
        return []


def _refuse_if_all_is_ignored(given: Sequence[Path], listing: TreeListing) -> None:
    """Says why no code was found, if some was ignored and there is nothing else to read."""
    ignored = next(passed_over_code(listing), None)
    if not ignored:
        return
    if not any(path.endswith(GRAPH_JSON) or _DOXYGEN_FILE.search(path) for path in files_below(given)):
        example = shown_from(os.curdir, ignored)
        raise UserError(
            f"all the code in {', '.join(map(str, given))}, such as {example}, is hidden, lies in a "
            "build folder, or is ignored by a .gitignore. Take that line out of the .gitignore, or give the code's own "
            "folder."
        )


def _are_unrelated_files(code: list[str]) -> bool:
    """Whether these are only a few files that lie about, as among saved maps. Those of a project include each other."""
    names = set(map(os.path.basename, code))
    return len(code) <= _MOST_UNRELATED_FILES and all(
        names.isdisjoint(_INCLUDED_NAME.findall(_text(path))) for path in code
    )


def _is_saved_map(path: str) -> bool:
    """Whether the file is an image map, judged by its content, since a saved one may have any name."""
    return bool(_SAVED_MAP.search(_text(path)))


def _text(path: str) -> str:
    try:
        return read_text(path, MEGABYTE)
    except Unreadable:
        return ""
