import json
import os
import sysconfig
from pathlib import Path

from click.testing import CliRunner

from generator.cli import main
from generator.inputs import InputRequest, SavedOutput
from generator.pipeline import Pipeline
from generator.settings import Settings

REPOSITORY = Path(__file__).parents[2]
ARMNN = REPOSITORY / "input"
COMMAND = str(Path(sysconfig.get_path("scripts"), "includemap.exe" if os.name == "nt" else "includemap"))


def run(*arguments, status=0):
    result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def answer(*arguments, status=0):
    return json.loads(run(*arguments, status=status).stdout)


def build(site, *arguments):
    run("build", *arguments, "-o", site, "--strict")
    return site


def load(*inputs):
    """The graph and the warnings, without building a site."""
    warnings = []
    found = SavedOutput.find(InputRequest([Path(path) for path in inputs], Settings().code), warnings)
    return Pipeline(Settings(), warnings, 1).load(found).indexed.graph, [warning.text for warning in warnings]


def load_cleanly(*inputs):
    graph, warnings = load(*inputs)
    assert warnings == []
    return graph


def edges(graph, *, likely=False):
    """By name, between project files."""
    pairs = ((graph.by_id[a], graph.by_id[b], how) for a, b, how, *_ in graph.includes)
    return {(a.name, b.name) for a, b, how in pairs if not b.external and (likely or how != "likely")}


def file_named(graph, name):
    (file,) = (file for file in graph.files if file.name == name)
    return file


def write(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(folder)


def snapshot(folder):
    """Every file's bytes, every link's target and every folder."""
    return {
        path.relative_to(folder).as_posix(): (
            os.readlink(path) if path.is_symlink() else path.read_bytes() if path.is_file() else None
        )
        for path in Path(folder).rglob("*")
    }
