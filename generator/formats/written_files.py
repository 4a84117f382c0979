"""A site's list of written files, which says what a later build may replace or remove."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

import msgspec

from generator.problems import UserError

FORMAT = 1
MANIFEST = "includemap-files.json"
# Exists while a build runs, and after one that was killed.
WORK_FOLDER = ".includemap-work"


class _Listed(msgspec.Struct):
    format: int
    files: list[str] = []


def manifest_json(files: Iterable[str]) -> bytes:
    return json.dumps({"format": FORMAT, "files": sorted(files)}, indent=0, ensure_ascii=False).encode() + b"\n"


def owned_files(output: Path) -> set[str]:
    path = output / MANIFEST
    if not os.path.lexists(path):
        return set()
    try:
        listed = msgspec.json.decode(path.read_bytes(), type=_Listed)
    except (ValueError, RecursionError) as error:
        raise UserError(
            f"{path} is damaged, so it is unknown which files are ours. Build into an empty folder."
        ) from error
    if listed.format != FORMAT:
        raise UserError(f"{path} has format {listed.format}, from a newer includemap. Upgrade this one.")
    return set(filter(_may_be_ours, listed.files))


def _may_be_ours(name: str) -> bool:
    """A list that someone has edited must not lead outside the folder, or into .git."""
    parts = name.replace("\\", "/").split("/")
    return name == ".nojekyll" or all(
        part and part[0] != "." and ":" not in part and "\0" not in part for part in parts
    )
