"""The kinds of input: a Doxyfile, a source folder, and what Doxygen or includemap wrote. Each is one class."""

import gc
import os
import tempfile
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar, NamedTuple, Self

from generator.detection import source_tree
from generator.doxygen.doxyfile import Doxyfile, is_doxyfile, read_doxyfile, write_xml
from generator.doxygen.folders import Folder, list_folders
from generator.doxygen.reader import read_inputs
from generator.files import files_below, is_below, overlap
from generator.language.uses import with_used_externals, with_uses
from generator.model.graph import IncludeGraph
from generator.output.folder import MANIFEST
from generator.problems import Progress, UserError, Warnings, no_progress
from generator.recover.assemble import recover
from generator.settings import CodeSettings
from generator.source.assembly import Audience
from generator.source.compiler import Runner
from generator.source.database import Command, find_databases, read_database
from generator.source.git import History, history_since, repository_of, revision_spelling
from generator.source.precompile import find_precompiles
from generator.source.reader import Checkout, databases_of, include_folders, read_tree
from generator.source.revisions import older_copy, older_revision
from generator.source.tree import Tree, is_code

_PICTURE_KINDS = {"map": "map", "svg": "SVG picture", "dot": ".dot file"}


class InputRequest(NamedTuple):
    """The paths that the user gave. `compared` is another version, which is left out even if it lies inside."""

    paths: Sequence[Path]
    code: CodeSettings
    compared: Sequence[Path] = ()


class ReadOptions(NamedTuple):
    """How to read an input. If the command `needs_uses`, the names in the code are read too."""

    needs_uses: bool
    audience: Audience
    jobs: int | None
    warnings: Warnings
    progress: Progress


class Read(NamedTuple):
    """The graph of an input. `counts` says what was read, by kind."""

    graph: IncludeGraph
    counts: Counter[str]
    checkout: Checkout | None = None


class Input(ABC):
    """Something that a graph can be read from. List a new kind in `KINDS`."""

    is_code: ClassVar[bool] = False

    def __init__(self, request: InputRequest) -> None:
        self.request = request

    @classmethod
    @abstractmethod
    def find(cls, request: InputRequest, warnings: Warnings) -> Self | None:
        """The input, if the paths are of this kind."""

    @abstractmethod
    def read(self, options: ReadOptions) -> Read:
        """Makes the graph."""

    def files_to_watch(self) -> list[str]:
        """The files whose change makes `serve` read the input again."""
        return files_below(self.request.paths)

    def all_files(self) -> list[str] | None:
        """Every file that `read` depends on, so that a build can be skipped. None if only reading tells."""
        return None

    def overwritten_by(self, output: Path) -> list[Path]:
        """The given paths that a site in this folder could harm."""
        return [path for path in self.request.paths if overlap(path, output)]

    def older(self, old: str, scratch: str, warnings: Warnings) -> "Input":
        """The version that `--since` or `diff` names, to be read as this one is."""
        return find_input(InputRequest([Path(old)], self.request.code, compared=self.request.paths), warnings)

    def history_since(self, old: str) -> History | None:
        """What git knows of the changes, if `old` is a revision."""
        return None


class CodeInput(Input):
    """Source code. An older version of it may be a git revision."""

    is_code = True

    @property
    @abstractmethod
    def repository(self) -> Path:
        """The folder in which to ask git."""

    @abstractmethod
    def code_files(self) -> list[str]:
        """The files that may be read as code."""

    @abstractmethod
    def at_revision(self, revision: str, scratch: str, warnings: Warnings) -> Input:
        """The same input, with the code that git writes to `scratch`."""

    def overwritten_by(self, output: Path) -> list[Path]:
        """The paths that a site could harm. It may lie in a source folder, apart from the code: its list of written
        files keeps it from being read.
        """
        given, real = self.request.paths, os.path.realpath(output)
        holds_the_input = any(is_below(os.path.realpath(path), real) for path in given)
        if (output / MANIFEST).exists() and not holds_the_input:  # a build replaces only the files on its list
            return []
        holds_code = any(is_code(path) and is_below(path, real) for path in self.code_files())
        return list(given) if holds_code else []

    def older(self, old: str, scratch: str, warnings: Warnings) -> Input:
        if not os.path.lexists(old):
            return self.at_revision(old, scratch, warnings)
        if revision := revision_spelling(self.repository, old):
            kind = "folder" if os.path.isdir(old) else "file"
            raise UserError(
                f"{old} is both a git revision and a {kind}. "
                f"Write {revision} for the revision, or ./{old} for the {kind}."
            )
        return super().older(old, scratch, warnings)

    def history_since(self, old: str) -> History | None:
        return None if os.path.lexists(old) else history_since(self.repository, old)


class SourceFolder(CodeInput):
    """A checkout, with or without compilation databases."""

    def __init__(self, request: InputRequest, tree: Tree) -> None:
        super().__init__(request)
        self.tree = tree

    @classmethod
    def find(cls, request: InputRequest, warnings: Warnings) -> Self | None:
        code = request.code
        means_code = bool(code.compile_commands or code.include_dirs or code.defines)
        compared = [os.path.realpath(path) for path in request.compared]
        tree = source_tree(request.paths, compared, means_code=means_code)
        return cls(request, tree) if tree else None

    @property
    def repository(self) -> Path:
        return Path(self.tree.repository)

    @property
    def databases(self) -> list[Path]:
        return databases_of(self.tree, self.request.code)

    def code_files(self) -> list[str]:
        return self.tree.listing.files

    def read(self, options: ReadOptions) -> Read:
        checkout = read_tree(
            self.tree, self.request.code, options.audience, options.jobs, options.warnings, options.progress
        )
        graph = _with_advice(checkout, options.jobs, options.progress) if options.needs_uses else checkout.graph
        counts = Counter({"C/C++ file": len(checkout.real)})
        counts["compile command"] = sum(not answer.error for answer in checkout.answers.values())
        return Read(graph, +counts, checkout)

    def files_to_watch(self) -> list[str]:
        listing = self.tree.listing
        unlisted = [*listing.passed_over, *files_below(self.request.code.include_dirs)]
        return [*listing.files, *map(str, self.databases), *filter(is_code, unlisted)]

    def at_revision(self, revision: str, scratch: str, warnings: Warnings) -> Input:
        return SourceFolder(self.request, older_revision(self.tree, revision, scratch))

    def older(self, old: str, scratch: str, warnings: Warnings) -> Input:
        found = super().older(old, scratch, warnings)
        if isinstance(found, SourceFolder) and not found.tree.newer:  # another copy, which gets this one's flags
            return SourceFolder(self.request, older_copy(self.tree, found.tree))
        return found


class DoxyfileInput(CodeInput):
    """A Doxyfile, with which we run Doxygen. One that merely lies in a folder is never run: it can start programs."""

    def __init__(self, request: InputRequest, doxyfile: Doxyfile) -> None:
        super().__init__(request)
        self._doxyfile = doxyfile

    @classmethod
    def find(cls, request: InputRequest, warnings: Warnings) -> Self | None:
        path = next(filter(is_doxyfile, request.paths), None)
        if not path:
            return None
        if len(request.paths) > 1:
            raise UserError(f"{path} is a Doxyfile, which says itself what to read. Give it as the only input.")
        return cls(request, read_doxyfile(path))

    @property
    def repository(self) -> Path:
        return repository_of(self._doxyfile.working_folder)

    def code_files(self) -> list[str]:
        return self._doxyfile.code()

    def read(self, options: ReadOptions) -> Read:
        warnings = options.warnings
        commands = self._commands()
        folders = self._include_folders(commands, warnings)
        with tempfile.TemporaryDirectory(prefix="includemap-") as scratch:
            xml = write_xml(self._doxyfile, folders, self._macros(commands), Path(scratch), warnings, options.progress)
            return _read_folders(list_folders([xml], warnings), options, has_whole_paths=True)

    def _commands(self) -> list[Command]:
        databases = find_databases(self.request.code.compile_commands, [])
        return [command for database in databases for command in read_database(database)]

    def _include_folders(self, commands: list[Command], warnings: Warnings) -> list[str]:
        """Doxygen takes one list of folders for all sources."""
        folders = list(include_folders(self.request.code, str(self._doxyfile.top), warnings))
        for command in commands:
            folders += command.search.quoted + command.search.angled
        return list(dict.fromkeys(folders))

    def _macros(self, commands: list[Command]) -> list[str]:
        """Doxygen takes one value of each macro. The user's -D wins, then the Doxyfile, then the last command."""
        predefined = set(map(_macro_name, self._doxyfile.options["PREDEFINED"]))
        flags = (flag for command in commands for flag in command.macros)
        built_with = [flag.removeprefix("-D") for flag in flags if flag.startswith("-D")]
        macros = [macro for macro in built_with if _macro_name(macro) not in predefined]
        by_name = {_macro_name(macro): macro for macro in (*macros, *self.request.code.defines)}
        return list(by_name.values())

    def files_to_watch(self) -> list[str]:
        doxyfile = self._doxyfile
        in_folders = files_below([*doxyfile.paths("INCLUDE_PATH"), *self.request.code.include_dirs])
        # The options stand in for the files that the Doxyfile includes.
        return [str(doxyfile.path), ascii(doxyfile.options), *doxyfile.code(), *filter(is_code, in_folders)]

    def at_revision(self, revision: str, scratch: str, warnings: Warnings) -> Input:
        return DoxyfileInput(self.request, self._doxyfile.at(revision, Path(scratch), warnings))


class SavedOutput(Input):
    """Doxygen's html or xml folder, loose image maps, or a graph.json."""

    def __init__(self, request: InputRequest, folders: Sequence[Folder]) -> None:
        super().__init__(request)
        self._folders = folders

    @classmethod
    def find(cls, request: InputRequest, warnings: Warnings) -> Self:
        return cls(request, list_folders(request.paths, warnings))

    def read(self, options: ReadOptions) -> Read:
        return _read_folders(self._folders, options, has_whole_paths=False)

    def all_files(self) -> list[str]:
        return [folder.path(name) for folder in self._folders for name in folder.files]


# They are tried in this order. What none of them takes is `SavedOutput`.
KINDS: tuple[type[Input], ...] = (DoxyfileInput, SourceFolder)


def find_input(request: InputRequest, warnings: Warnings) -> Input:
    for kind in KINDS:
        if found := kind.find(request, warnings):
            return found
    return SavedOutput.find(request, warnings)


def _macro_name(definition: str) -> str:
    return definition.partition("=")[0]


def _with_advice(checkout: Checkout, jobs: int | None, progress: Progress) -> IncludeGraph:
    """Adds what only `hotspots`, `fix` and a site need."""
    precompiled = {name for command in checkout.answers for name in command.precompiled}
    # What reading left behind makes room for the names. On Boost, that is a third of the memory.
    if not checkout.answers:
        checkout.files.forget()
    gc.collect()
    code = checkout.code()
    graph = with_uses(checkout.graph, code, precompiled, progress)
    if not graph.libraries:
        return graph
    graph = with_used_externals(graph, code, checkout.external_names())
    return replace(graph, precompile=find_precompiles(checkout, Runner(jobs, no_progress)))


def _read_folders(folders: Sequence[Folder], options: ReadOptions, *, has_whole_paths: bool) -> Read:
    facts = read_inputs(folders, options.jobs, options.warnings, options.progress)
    if isinstance(facts, IncludeGraph):
        return Read(facts, Counter({"saved graph": 1}))
    options.progress("Recovering includes", 0, 1)
    graph = recover(replace(facts, has_whole_paths=has_whole_paths), options.warnings)
    if not graph.files:
        raise UserError("none of the maps could be used. Supply Doxygen's html folder, or its maps as it wrote them.")
    counts = Counter(_PICTURE_KINDS[picture.kind] for picture in facts.pictures)
    counts["file page"] = sum(bool(record.origin) for record in facts.pages)
    counts["XML file"] = len(facts.xml)
    return Read(graph, Counter({kind: counts[kind] for kind in sorted(counts) if counts[kind]}))
