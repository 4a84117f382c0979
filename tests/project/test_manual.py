"""Follows the tutorial and the recipes word for word."""

import json
import re
import shutil
import signal
import subprocess
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.support.checkouts import PUMP, TURBO, git, includes, put_on_path, repository
from tests.support.cli import REPOSITORY, write
from tests.support.manual import blocks, shell
from tests.support.pages import broken_links, parse

CMAKE = """cmake_minimum_required(VERSION 3.16)
project(pump CXX)
{}
add_library(pump src/pump.cpp)
target_include_directories(pump PUBLIC include)
target_compile_definitions(pump PRIVATE FAST)
"""


@pytest.fixture(autouse=True)
def _in_a_checkout(monkeypatch):
    monkeypatch.chdir(repository("my pump", PUMP | {"CMakeLists.txt": CMAKE.format("")}))


def home_page_served_by(command, environment):
    with subprocess.Popen([*command.split(), "--port", "0"], env=environment, stdout=subprocess.PIPE) as server:
        try:
            url = next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line.decode())))
            return build_opener(ProxyHandler({})).open(url).read().decode()
        finally:
            server.send_signal(signal.SIGTERM)


def test_the_tutorial(new_machine):
    git("clone", "--bare", ".", "../github")
    git("remote", "add", "origin", "../github")
    git("push", "--set-upstream", "origin", "main")
    git("config", "user.name", "Test")
    git("config", "user.email", "test@example.invalid")
    environment = new_machine() | {"INCLUDEMAP_URL": "the-url"}
    for block in blocks("tutorial.md"):
        if not Path("Doxyfile").exists():
            assert not any(shutil.which(name, path=environment["PATH"]) for name in ("doxygen", "dot"))
        if block.file:
            write(".", {block.file: block.text})
        elif " serve " in block.text:
            assert "valve.h" in home_page_served_by(block.text, environment)
        elif block.language == "sh":
            shell(block.text, environment)
    assert TURBO in includes(json.loads(Path("site/graph.json").read_bytes()))
    assert parse("build/html/pump_8h.html").xpath("//figure[contains(@class, 'includemap-graph')]")
    pushed = git("diff", "--name-only", "main^", "main", cwd="../github").split()
    assert pushed == [".github/workflows/pages.yml", ".gitignore", "Doxyfile", "includemap.toml"]


def test_affected_sources_survive_xargs(new_machine, monkeypatch):
    (recipe,) = (block.text for block in blocks("rules.md", "sh") if "xargs" in block.text)
    assert recipe in (REPOSITORY / "README.md").read_text(encoding="utf-8")
    write(".", {"src/hot tap.cpp": "#include <pump/valve.h>\n", "include/pump/valve.h": "// changed\n"})
    environment = new_machine("includemap", "xargs")
    put_on_path(monkeypatch, environment["PATH"], "clang-tidy", 'printf "%s\\n" "$@"')
    assert shell(recipe, environment).splitlines() == ["src/hot tap.cpp", "src/pump.cpp"]


def test_the_cmake_target(new_machine):
    (recipe,) = blocks("settings.md", "cmake")
    write(".", {"CMakeLists.txt": CMAKE.format(recipe.text)})
    shell("cmake -B out && cmake --build out --target includemap", new_machine("includemap"))
    assert TURBO in includes(json.loads(Path("out/includemap/graph.json").read_bytes()))
    assert broken_links("out/includemap") == []


def test_a_picture_in_mkdocs(new_machine):
    (commands,) = (block for block in blocks("site.md", "sh") if "mkdocs" in block.text)
    (page,) = blocks("site.md", "markdown")
    write(".", {"mkdocs.yml": "site_name: Pump\nstrict: true", page.file: page.text})
    shell(commands.text + "includemap build . -o site/includes", new_machine("includemap", "mkdocs"))
    (picture,) = parse("site/index.html").xpath("//img[@alt='What pump.h includes']/@src")
    assert "valve.h" in Path("site", picture).read_text(encoding="utf-8")
    assert Path("site/includes/index.html").exists()
