import pytest

from tests.support.cli import run, write


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        *((f'{key} = "a\\u0000"', "NUL") for key in ("input", "output", "pages", "baseline", "include_dirs", "title")),
        pytest.param("x = " + "[" * 5000, "nested too deeply", id="deep"),
        ('site_url = "http://[oops"', "site_url is not a valid address"),
        ('doxygen_url = "http://host:port/"', "doxygen_url is not a valid address"),
        ('site_url = "https://"', "name a host"),
        ('defines = ["-DX"]', "NAME=VALUE"),
        ("input = []", "empty"),
        ('since = "old"', 'unknown key "since"'),
        ('[[rules]]\nname = "r"\nno_cycles = true\nbaseline = "b.json"', "move it above"),
        ('exclude = "[a-Z]"', "[a-Z]"),
        ('[components]\nnet = "[a-Z]"', "[a-Z]"),
        ('[[rules]]\nname = "r"\nlayers = ["a", "[a-Z]"]', "[a-Z]"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(content, cause):
    write(".", {"own.toml": content})
    message = run("build", "-c", "own.toml", status=2).stderr
    assert message.startswith("error: own.toml: ")
    assert cause in message
