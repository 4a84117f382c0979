"""Runs Doxygen with the user's own Doxyfile, so that it writes XML and nothing else."""

import fnmatch
import os
import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

from generator.files import MEGABYTE, files_below, read_text, shared_folder
from generator.problems import Notice, Progress, Unreadable, UserError, Warnings, plural
from generator.programs import find_program
from generator.source.git import repository_of
from generator.source.revisions import export, lacking_submodules
from generator.source.tree import is_code

_NAME = re.compile(r"doxyfile|.*\.(doxyfile|doxy)", re.IGNORECASE)
_TELLING_OPTION = re.compile(r"^[^\S\n]*+(INPUT|PROJECT_NAME|RECURSIVE|EXTRACT_ALL|@INCLUDE)\s*\+?=", re.MULTILINE)
# As `doxygen -x` prints them.
_OPTION = re.compile(r"^([A-Z_\d]+) *=((?: \\\n|.)*)", re.MULTILINE)
_VALUE = re.compile(r'"((?:\\"|[^"])*)"|([^\s"]+)')
# Doxygen would list these as files, beside the code.
_NOT_CODE = (".md", ".markdown", ".dox", ".txt", ".py")

_OFF = (
    "GENERATE_HTML GENERATE_LATEX GENERATE_RTF GENERATE_MAN GENERATE_DOCBOOK GENERATE_AUTOGEN_DEF GENERATE_PERLMOD "
    "GENERATE_SQLITE3 GENERATE_HTMLHELP GENERATE_QHP GENERATE_DOCSET GENERATE_ECLIPSEHELP HAVE_DOT USE_HTAGS "
    "CREATE_SUBDIRS SHORT_NAMES STRIP_CODE_COMMENTS INLINE_SOURCES REFERENCED_BY_RELATION REFERENCES_RELATION "
    "CALL_GRAPH CALLER_GRAPH QUIET WARNINGS WARN_IF_UNDOCUMENTED WARN_IF_DOC_ERROR WARN_AS_ERROR"
)
_ON = (
    "GENERATE_XML XML_PROGRAMLISTING SOURCE_BROWSER EXTRACT_ALL EXTRACT_PRIVATE EXTRACT_STATIC FULL_PATH_NAMES "
    "SHOW_FILES ENABLE_PREPROCESSING SEARCH_INCLUDES"
)
# Files that Doxygen would write, or insist on, though nothing here needs them.
_EMPTY = (
    "GENERATE_TAGFILE WARN_LOGFILE CITE_BIB_FILES LAYOUT_FILE FILE_VERSION_FILTER HTML_HEADER HTML_FOOTER "
    "LATEX_HEADER LATEX_FOOTER MATHJAX_CODEFILE"
)
_OVERRIDES = [
    *(f"{option} = NO" for option in _OFF.split()),
    *(f"{option} = YES" for option in _ON.split()),
    *(f"{option} =" for option in _EMPTY.split()),
    "XML_OUTPUT = xml",
]
# Doxygen has no escape for a line end, a variable, or a backslash before the closing quote.
_UNWRITABLE = re.compile(r"[\r\n]|\$\([\w.-]+\)|\\$")
_STEP = re.compile(rb"Preprocessing |Generating code for file |Generating XML output for file ")
_STEPS_A_FILE = 3
_LINES_OF_FAILURE = 5


class Doxyfile(NamedTuple):
    """A Doxyfile, as Doxygen understands it in `working_folder`. `options` has those that differ from the defaults."""

    path: Path
    working_folder: Path
    options: dict[str, list[str]]
    # In place of its own EXCLUDE_PATTERNS, for code that lies elsewhere than the Doxyfile expects.
    moved_patterns: Sequence[str] = ()

    def paths(self, option: str) -> list[Path]:
        return [Path(os.path.normpath(self.working_folder / value)) for value in self.options[option]]

    @property
    def inputs(self) -> list[Path]:
        return self.paths("INPUT") or [self.working_folder]

    def code(self) -> list[str]:
        """All that Doxygen may read as input, before its exclusions."""
        found = [str(path) for path in self.inputs if path.is_file() and not path.name.endswith(_NOT_CODE)]
        for folder in filter(Path.is_dir, self.inputs):
            deep = self.options["RECURSIVE"] == ["YES"]
            found += filter(self._is_read, files_below([folder]) if deep else map(str, folder.iterdir()))
        return sorted(set(found))

    def _is_read(self, path: str) -> bool:
        name = os.path.basename(path)
        is_named = any(fnmatch.fnmatch(name, pattern) for pattern in self.options["FILE_PATTERNS"])
        return is_code(name) or (is_named and not name.endswith(_NOT_CODE))

    def at(self, revision: str, scratch: Path, warnings: Warnings) -> "Doxyfile":
        """The same settings, for the code of an older revision."""
        repository = repository_of(self.working_folder)
        scratch = scratch.resolve()
        warnings += lacking_submodules(export(repository, revision, scratch), repository, revision)
        if any(os.path.isabs(path) and Path(path).is_relative_to(repository) for path in self.options["INPUT"]):
            raise UserError(f"{self.path} names its INPUT by an absolute path, so it cannot read {revision}.")
        (scratch / ".git").mkdir()  # marks the top, from which paths start
        (folder := scratch / self.working_folder.relative_to(repository)).mkdir(parents=True, exist_ok=True)
        patterns = [
            moved for pattern in self.options["EXCLUDE_PATTERNS"] for moved in _moved(pattern, repository, scratch)
        ]
        return self._replace(working_folder=folder.resolve(), moved_patterns=patterns)

    @property
    def top(self) -> Path:
        """The repository, or failing that the folder that holds the inputs and the place that they are named from."""
        inputs = [path if path.is_dir() else path.parent for path in self.inputs if path.exists()]
        repository = repository_of(self.working_folder)
        if (repository / ".git").exists() and any(path.is_relative_to(repository) for path in inputs):
            return repository
        if not all(map(os.path.isabs, self.options["INPUT"])):
            inputs.append(self.working_folder)
        return repository_of(Path(shared_folder(list(map(str, inputs)))))


def _moved(pattern: str, repository: Path, copy: Path) -> Iterator[str]:
    """Patterns that match in a copy just what this one does in the repository. Doxygen matches absolute paths."""
    if not pattern.startswith(("*", "/")):  # it can match only a file's name
        yield pattern
    # The repository's path may use up any start of the pattern, and may end inside a star.
    for used in range(1, len(pattern) + 1):
        if fnmatch.fnmatch(repository.as_posix(), pattern[:used]):
            rest = pattern[used - 1 :] if pattern[used - 1] == "*" else pattern[used:]
            yield copy.as_posix() + rest
    # One that matches nothing in the repository still has to replace the Doxyfile's own.
    yield (copy / ".git").as_posix()


def is_doxyfile(path: Path) -> bool:
    if not path.is_file() or path.suffix in (".map", ".json", ".svg", ".html", ".xml"):
        return False
    try:
        return bool(_NAME.fullmatch(path.name) or _TELLING_OPTION.search(read_text(str(path), MEGABYTE)))
    except Unreadable:
        return False


def read_doxyfile(given: Path) -> Doxyfile:
    """Asks Doxygen what a Doxyfile says.

    Its paths start at the folder that its owner runs Doxygen in: the nearest one in which they lead to code.
    """
    path = Path(os.path.realpath(given.parent), given.name)
    above = [] if (path.parent / ".git").exists() else [path.parent.parent, repository_of(path.parent)]
    readings, failures = [], []
    for folder in dict.fromkeys([path.parent, *above, Path.cwd()]):
        done = subprocess.run([_program(), "-x", path], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
        if done.returncode:
            failures.append(_failure(given, done.returncode, done.stderr))
        elif (found := Doxyfile(path, folder, _options(os.fsdecode(done.stdout)))).code():
            readings.append(found)
            if all(map(Path.exists, found.inputs)):
                break
    if readings:
        return min(readings, key=lambda found: sum(not one.exists() for one in found.inputs))
    if failures:
        raise failures[0]
    raise UserError(
        f"{given}: its INPUT leads to no C or C++ file. Check INPUT, RECURSIVE and FILE_PATTERNS. If it is a "
        "template, give the Doxyfile that your build makes from it."
    )


def _options(printed: str) -> dict[str, list[str]]:
    options = defaultdict(list)
    for option, written in _OPTION.findall(printed.replace("\r", "")):
        values = _VALUE.findall(written.replace(" \\\n", " "))
        options[option] = [bare or inside.replace('\\"', '"') for inside, bare in values]
    return options


def write_xml(
    doxyfile: Doxyfile,
    folders: Iterable[str],
    macros: Iterable[str],
    output: Path,
    warnings: Warnings,
    progress: Progress,
) -> Path:
    """Runs Doxygen. `folders` and `macros` are added to the Doxyfile's own. Returns the folder of the XML."""
    warnings += [
        Notice("no such input", path.name, f"{doxyfile.path}: its INPUT {path} does not exist")
        for path in doxyfile.inputs
        if not path.exists()
    ]

    def near(path: str | Path) -> str:
        """Relative where it can be, so that it does not matter what the folders above are called."""
        inside = Path(path).is_relative_to(doxyfile.working_folder)
        return (Path(path).relative_to(doxyfile.working_folder) if inside else Path(path)).as_posix()

    # A macro whose value cannot be written is still defined.
    defined = [macro.partition("=")[0] if _UNWRITABLE.search(macro) else macro for macro in macros]
    lines = [
        f"@INCLUDE = {_quoted([near(doxyfile.path)])}",
        "DOXYFILE_ENCODING = UTF-8",
        f"STRIP_FROM_PATH = {_quoted([near(doxyfile.top)])}",
        f"INCLUDE_PATH += {_quoted([near(path) for path in folders if not _UNWRITABLE.search(near(path))])}",
        f"PREDEFINED += {_quoted(defined)}",
        f"EXCLUDE_PATTERNS {'=' if doxyfile.moved_patterns else '+='} {_quoted(doxyfile.moved_patterns)}",
        f"EXCLUDE_PATTERNS += {_quoted([f'*{ending}' for ending in _NOT_CODE])}",
        f"EXCLUDE += {_quoted([name for name in doxyfile.options['INPUT'] if name.endswith(_NOT_CODE)])}",
        *_OVERRIDES,
        f"OUTPUT_DIRECTORY = {_quoted([output.as_posix()])}\n",
    ]
    (output / "Doxyfile").write_bytes(os.fsencode("\n".join(lines)))
    count = len(doxyfile.code())
    label, steps = f"Running Doxygen on {plural(count, 'file')}", _STEPS_A_FILE * count
    progress(label, 0, steps)
    # -b turns off buffering, which would hold back the progress.
    command = [_program(), "-b", str(output / "Doxyfile")]
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(
            command, cwd=doxyfile.working_folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors
        ) as doxygen,
    ):
        try:
            for done, _ in enumerate(filter(_STEP.match, doxygen.stdout or ()), 1):
                progress(label, min(done, steps), steps)
            status = doxygen.wait()
        finally:
            doxygen.kill()
        if status or not (output / "xml" / "index.xml").is_file():
            errors.seek(0)
            raise _failure(doxyfile.path, status, errors.read())
    return output / "xml"


def _quoted(values: Sequence[str]) -> str:
    return " \\\n  ".join('"{}"'.format(value.replace('"', '\\"')) for value in values)


def _program() -> str:
    if not (program := find_program("doxygen")):
        raise UserError(
            "reading a Doxyfile needs Doxygen, which is not on the PATH. Install it with `apt install doxygen`, "
            "`dnf install doxygen`, `brew install doxygen` or `winget install DimitriVanHeesch.Doxygen`."
        )
    return program


def _failure(doxyfile: Path, status: int, errors: bytes) -> UserError:
    said = errors.decode(errors="replace").splitlines()[-_LINES_OF_FAILURE:]
    message = " ".join(" ".join(list(dropwhile(lambda line: "error" not in line, said)) or said).split())
    return UserError(f"Doxygen failed on {doxyfile}, with exit status {status}: {message or 'it said nothing'}")
