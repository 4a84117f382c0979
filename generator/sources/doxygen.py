"""Runs Doxygen so that it writes XML, which has every file, include and listing, and writes nothing else."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from functools import partial
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

from generator.build.cache import digest, fingerprint
from generator.problems import Progress, UserError, plural
from generator.read.folders import Checkout
from generator.sources.kept_output import kept_output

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


class Job(NamedTuple):
    """`name` says which input this is, and `state` changes whenever a file that Doxygen would read does."""

    name: str
    state: str
    working_folder: Path
    configuration: list[str]
    file_count: int
    checkout: Checkout


def can_write(value: str) -> bool:
    return not _UNWRITABLE.search(value)


def quoted(values: Iterable[str]) -> str:
    return " \\\n  ".join('"{}"'.format(value.replace('"', '\\"')) for value in values)


def path_from(working_folder: Path, path: str | Path) -> str:
    """Relative where it can be, so that it does not matter what the folders above are called."""
    inside = Path(path).is_relative_to(working_folder)
    return (Path(path).relative_to(working_folder) if inside else Path(path)).as_posix()


def predefined(macros: Iterable[str]) -> str:
    """A macro whose value cannot be written is still defined."""
    return quoted(macro if can_write(macro) else macro.partition("=")[0] for macro in macros)


def xml_folder(job: Job, progress: Progress) -> Path:
    program = shutil.which("doxygen")
    if not program:
        raise UserError(
            f"reading {job.name} needs Doxygen, which is not on the PATH. Install it with `apt install doxygen`, "
            "`dnf install doxygen`, `brew install doxygen` or `winget install DimitriVanHeesch.Doxygen`."
        )
    program = os.path.abspath(program)
    lines = [*job.configuration, *_OVERRIDES]
    version = digest(ascii((fingerprint([program]), job.state, job.checkout, lines))).hex()
    return kept_output(os.path.abspath(job.name), version, partial(_run, program, job, lines, progress)) / "xml"


def _run(program: str, job: Job, lines: list[str], progress: Progress, output: Path) -> None:
    label, steps = f"Running Doxygen on {plural(job.file_count, 'file')}", _STEPS_A_FILE * job.file_count
    progress(label, 0, steps)
    configuration = output / "Doxyfile"
    configuration.write_bytes(os.fsencode("\n".join([*lines, f"OUTPUT_DIRECTORY = {quoted([output.as_posix()])}\n"])))
    with tempfile.TemporaryFile(dir=output) as errors:
        # -b turns off buffering, which would hold back the progress.
        command = [program, "-b", str(configuration)]
        with subprocess.Popen(
            command, cwd=job.working_folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors
        ) as doxygen:
            try:
                for done, _ in enumerate(filter(_STEP.match, doxygen.stdout or ()), 1):
                    progress(label, min(done, steps), steps)
                status = doxygen.wait()
            finally:
                doxygen.kill()
        if status or not (output / "xml" / "index.xml").is_file():
            errors.seek(0)
            said = errors.read().decode(errors="replace").splitlines()[-_LINES_OF_FAILURE:]
            message = " ".join(" ".join(list(dropwhile(lambda line: "error" not in line, said)) or said).split())
            raise UserError(f"Doxygen failed on {job.name}, with exit status {status}: {message or 'it said nothing'}")
