"""Reads the words of a PDF, with where they stand."""

import shutil
import subprocess
from typing import NamedTuple

import pytest
from lxml import etree

needs_pdftotext = pytest.mark.skipif(not shutil.which("pdftotext"), reason="no pdftotext, which is in poppler-utils")
_MONOSPACE_WIDTH = 0.6  # of the font's size


class Word(NamedTuple):
    """Lengths are in points."""

    text: str
    sheet: int
    width: float
    height: float

    @property
    def is_turned(self):
        """Only a word of several letters can tell."""
        return self.height > self.width

    @property
    def monospace_size(self):
        return max(self.width, self.height) / len(self.text) / _MONOSPACE_WIDTH


def words_in(pdf):
    done = subprocess.run(["pdftotext", "-bbox", "-", "-"], input=pdf, capture_output=True, check=True, timeout=60)
    words = []
    for number, sheet in enumerate(etree.fromstring(done.stdout).iter("{*}page")):
        for word in sheet:
            width = float(word.get("xMax")) - float(word.get("xMin"))
            height = float(word.get("yMax")) - float(word.get("yMin"))
            words.append(Word(word.text, number, width, height))
    return words
