"""The code blocks of the docs, so that tests can run what readers copy."""

import re
import subprocess
from typing import NamedTuple

from tests.support.cli import REPOSITORY

_BLOCK = re.compile(r"(?:`([^`\n]+)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)


class Block(NamedTuple):
    """`file` is the name that ends the sentence before the block, if one does."""

    file: str
    language: str
    text: str


def blocks(page, language=None):
    found = map(Block._make, _BLOCK.findall((REPOSITORY / "docs" / page).read_text(encoding="utf-8")))
    return [block for block in found if language in (None, block.language)]


def shell(script, environment, status=0):
    done = subprocess.run(["sh", "-e", "-c", script], env=environment, capture_output=True, text=True)
    assert done.returncode == status, f"{script}\n{done.stdout}{done.stderr}"
    return done.stdout
