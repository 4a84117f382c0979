"""What the inputs are (code, a Doxyfile, or what Doxygen or includemap wrote), and which reader makes their graph."""

import os
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from generator.doxygen.doxyfile import Doxyfile, is_doxyfile, read_doxyfile, write_xml
from generator.doxygen.facts import Facts
from generator.doxygen.folders import GRAPH_JSON, Folder, list_folders
from generator.doxygen.reader import read_inputs
from generator.files import MEGABYTE, files_below, is_below, overlap, read_text, shown_from
from generator.language.uses import with_used_externals, with_uses
from generator.model.graph import IncludeGraph
from generator.output.folder import MANIFEST
from generator.problems import Progress, Unreadable, UserError, Warnings, no_progress
from generator.recover.assemble import recover
from generator.settings import CodeSettings
from generator.source.assembly import Audience
from generator.source.compiler import Runner
from generator.source.database import find_databases, read_database
from generator.source.git import GitFailed, History, history_since, repository_of, revision_spelling, tracked_in
from generator.source.precompile import find_precompiles
from generator.source.reader import Checkout, databases_of, include_folders, read_tree
from generator.source.revisions import older_copy, older_revision
from generator.source.tree import FolderKind, Tree, TreeListing, folder_kind, is_code, list_checkout, passed_over_code

Input = Tree | Doxyfile | list[Folder]

_DOXYGEN_FILE = re.compile(r"(__incl|_8[ch](|pp|xx|c|h)(_source)?|[/\\]a\d{5}(_source)?)\.(map|dot|svg|x?html?)$")
_SAVED_MAP = re.compile(r"""<area [^<>]*(href="[^"]*\$|id="[Nn]ode\d)""")
_INCLUDED_NAME = re.compile(r"""#[ \t]*include[ \t]*["<](?:[^">\n]*/)?([^">\n/]+)""")
_PICTURE_KINDS = {"map": "map", "svg": "SVG picture", "dot": ".dot file"}
_MOST_STRAYS = 20


class Read(NamedTuple):
    """`counts` says what was read, by kind."""

    graph: IncludeGraph
    counts: Counter[str]
    checkout: Checkout | None = None


def find_input(given: Sequence[Path], code: CodeSettings, compared: Sequence[Path], warnings: Warnings) -> Input:
    """`compared` is another version, which is no part of this one even if it lies inside."""
    # A Doxyfile that merely lies in a folder is never run, since it can start programs.
    if doxyfile := next(filter(is_doxyfile, given), None):
        if len(given) > 1:
            raise UserError(f"{doxyfile} is a Doxyfile, which says itself what to read. Give it as the only input.")
        return read_doxyfile(doxyfile)
    return _as_tree(
        given, bool(code.compile_commands or code.include_dirs or code.defines), list(map(os.path.realpath, compared))
    ) or list_folders(given, warnings)


@contextmanager
def older_input(
    newer: Input, given: Sequence[Path], code: CodeSettings, old: str, warnings: Warnings
) -> Iterator[Input]:
    """A path or a git revision, to be read just as the `newer` input is."""
    is_path = os.path.lexists(old)
    if is_path and not isinstance(newer, list):
        _refuse_if_also_a_revision(old, Path(newer.repository) if isinstance(newer, Tree) else newer.working_folder)
    with tempfile.TemporaryDirectory(prefix="includemap-") as scratch:
        if isinstance(newer, Tree) and not is_path:
            yield older_revision(newer, old, scratch)
        elif isinstance(newer, Doxyfile) and not is_path:
            yield newer.at(old, Path(scratch), warnings)
        else:
            found = find_input([Path(old)], code, given, warnings)
            yield older_copy(newer, found) if isinstance(found, Tree) and isinstance(newer, Tree) else found


def history_of(newer: Input, old: str) -> History | None:
    """None unless `old` is a git revision."""
    if isinstance(newer, list) or os.path.lexists(old):
        return None
    repository = Path(newer.repository) if isinstance(newer, Tree) else repository_of(newer.working_folder)
    return history_since(repository, old)


def _refuse_if_also_a_revision(name: str, repository: Path) -> None:
    if revision := revision_spelling(repository, name):
        kind = "folder" if os.path.isdir(name) else "file"
        raise UserError(
            f"{name} is both a git revision and a {kind}. "
            f"Write {revision} for the revision, or ./{name} for the {kind}."
        )


def _as_tree(given: Sequence[Path], means_code: bool, compared: list[str]) -> Tree | None:
    """None if the folders hold something other than code."""
    if not all(map(Path.is_dir, given)):
        return None
    tops = sorted(set(map(os.path.realpath, given)))
    kinds = {folder_kind(top, os.listdir(top)) for top in tops}
    if FolderKind.SITE in kinds:
        return None
    # Doxygen's output may hold copies of some sources, such as examples. A project's own are tracked.
    if FolderKind.DOXYGEN_OUTPUT in kinds and _are_strays(_tracked_code(tops)):
        return None
    listing = list_checkout(tops, compared)
    code = [path for path in (*listing.files, *listing.absent) if is_code(path)]
    code = code or [path for path in listing.files if path.endswith(".m") and "#import" in _text(path)]
    if not code:
        _refuse_if_all_is_ignored(given, listing)
        return None
    if _is_saved_map(code[0]):
        return None
    if _are_strays(code) and not means_code:
        saved = {os.path.join(top, GRAPH_JSON) for top in tops}.difference(compared)
        if any(path in saved or _DOXYGEN_FILE.search(path) or _is_saved_map(path) for path in listing.files):
            return None
    return Tree(tops, listing)


def _tracked_code(tops: Sequence[str]) -> list[str]:
    try:
        return [path for top in tops for path in tracked_in(top) if is_code(path)]
    except GitFailed:
        return []


def _refuse_if_all_is_ignored(given: Sequence[Path], listing: TreeListing) -> None:
    """Unless there is something else to read, in which case the code is beside the point."""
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


def _are_strays(code: list[str]) -> bool:
    """A few files may lie about among saved maps. Those of a project include each other."""
    names = set(map(os.path.basename, code))
    return len(code) <= _MOST_STRAYS and all(names.isdisjoint(_INCLUDED_NAME.findall(_text(path))) for path in code)


def _is_saved_map(path: str) -> bool:
    """It may have any name."""
    return bool(_SAVED_MAP.search(_text(path)))


def _text(path: str) -> str:
    try:
        return read_text(path, MEGABYTE)
    except Unreadable:
        return ""


def input_files(given: Sequence[Path], code: CodeSettings) -> list[str]:
    """The files to watch for a change of input."""
    found = find_input(given, code, (), [])
    if isinstance(found, list):
        return files_below(given)
    if isinstance(found, Doxyfile):
        listed, folders = [str(found.path), ascii(found.options), *found.code()], found.paths("INCLUDE_PATH")
    else:
        listed, folders = [*found.listing.files, *map(str, databases_of(found, code))], []
        listed += filter(is_code, found.listing.passed_over)
    return [*listed, *filter(is_code, files_below([*folders, *code.include_dirs]))]


def would_overwrite(found: Input, given: Sequence[Path], output: Path) -> list[Path]:
    """A site may be in a source folder, apart from the code: its list of written files keeps it from being read."""
    if isinstance(found, list):
        return [source for source in given if overlap(source, output)]
    code, real = found.code() if isinstance(found, Doxyfile) else found.listing.files, os.path.realpath(output)
    is_a_site_already = (output / MANIFEST).exists() and not any(is_below(os.path.realpath(one), real) for one in given)
    if is_a_site_already:  # a build replaces only the files on its list
        return []
    return list(given) if any(is_code(path) and is_below(path, real) for path in code) else []


def read_input(
    found: Input,
    code: CodeSettings,
    needs_uses: bool,
    audience: Audience,
    jobs: int | None,
    warnings: Warnings,
    progress: Progress,
) -> Read:
    if isinstance(found, Tree):
        checkout = read_tree(found, code, audience, jobs, warnings, progress)
        answered = sum(not answer.error for answer in checkout.answers.values())
        graph = _with_advice(checkout, jobs, progress) if needs_uses else checkout.graph
        return Read(graph, +Counter({"source file": len(checkout.real), "compile command": answered}), checkout)
    if isinstance(found, Doxyfile):
        with tempfile.TemporaryDirectory(prefix="includemap-") as scratch:
            xml = write_xml(found, *_for_doxygen(found, code, warnings), Path(scratch), warnings, progress)
            return _read_folders(list_folders([xml], warnings), jobs, warnings, progress, has_whole_paths=True)
    return _read_folders(found, jobs, warnings, progress)


def _with_advice(checkout: Checkout, jobs: int | None, progress: Progress) -> IncludeGraph:
    """Adds what only `hotspots`, `fix` and a site need."""
    precompiled = {name for command in checkout.answers for name in command.precompiled}
    code = checkout.code()
    graph = with_uses(checkout.graph, code, precompiled, progress)
    if not graph.libraries:
        return graph
    graph = with_used_externals(graph, code, checkout.external_names())
    return replace(graph, precompile=find_precompiles(checkout, Runner(jobs, no_progress)))


def _read_folders(
    folders: Sequence[Folder], jobs: int | None, warnings: Warnings, progress: Progress, has_whole_paths: bool = False
) -> Read:
    facts = read_inputs(folders, jobs, warnings, progress)
    if not isinstance(facts, Facts):
        return Read(facts, Counter({"saved graph": 1}))
    progress("Recovering includes", 0, 1)
    graph = recover(replace(facts, has_whole_paths=has_whole_paths), warnings)
    if not graph.files:
        raise UserError("none of the maps could be used. Supply Doxygen's html folder, or its maps as it wrote them.")
    read = Counter(_PICTURE_KINDS[picture.kind] for picture in facts.pictures)
    read.update({"file page": sum(bool(record.origin) for record in facts.pages), "XML file": len(facts.xml)})
    return Read(graph, Counter(dict(sorted((+read).items()))))


def _for_doxygen(doxyfile: Doxyfile, settings: CodeSettings, warnings: Warnings) -> tuple[list[str], list[str]]:
    """It takes one set of include folders and macros for all sources. Of two values, the last wins."""
    databases = find_databases(settings.compile_commands, [])
    commands = [command for database in databases for command in read_database(database)]
    folders = [*include_folders(settings, str(doxyfile.top), warnings)]
    folders += [folder for command in commands for folder in command.search.quoted + command.search.angled]
    own = {macro.partition("=")[0] for macro in doxyfile.options["PREDEFINED"]}
    built_with = (flag[2:] for command in commands for flag in command.macros if flag.startswith("-D"))
    macros = [*(macro for macro in built_with if macro.partition("=")[0] not in own), *settings.defines]
    return list(dict.fromkeys(folders)), list({macro.partition("=")[0]: macro for macro in macros}.values())
