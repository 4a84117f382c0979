"""What `patch` keeps in a patched site, beside the marks in its pages."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress

import msgspec

from generator.formats.patch_marks import unpatch
from generator.problems import Unreadable, UserError
from generator.text import read_bytes, read_text

FORMAT = 1
SITE_FOLDER = "includemap"
RECORD = "includemap-patch.json"
# The graph before any setting is applied. Once the pictures are deleted, nothing else holds all that they told.
PRUNED_GRAPH = "includemap-pruned-graph.json"


class _Record(msgspec.Struct):
    format: int
    pages: list[str] = []


def record_json(pages: Iterable[str]) -> str:
    return json.dumps({"format": FORMAT, "pages": sorted(pages)}, indent=0) + "\n"


def is_pruned(pages: Iterable[str]) -> bool:
    """Whether `patch --prune` deleted a picture of a page that Doxygen has not written again since."""
    for path in pages:
        with suppress(Unreadable):
            if any(mark.pruned for mark in unpatch(read_bytes(path)).marks):
                return True
    return False


def recorded_pages(root: str) -> set[str]:
    """The pages that may hold marks."""
    path = os.path.join(root, SITE_FOLDER, RECORD)
    if not os.path.isfile(path):
        return set()
    try:
        record = msgspec.json.decode(read_text(path), type=_Record)
    except (Unreadable, ValueError, RecursionError) as error:
        raise UserError(f"{path} is damaged. Delete it and run the command again.") from error
    if record.format != FORMAT:
        raise UserError(f"{path} has format {record.format}, from a newer includemap. Upgrade this one.")
    return set(record.pages)
