"""The record that `patch` keeps in a patched site: which pages it changed, and whether it pruned."""

import json
import os
from typing import NamedTuple

from generator.problems import Unreadable, UserError
from generator.read.text import read_text

FORMAT = 1
SITE_FOLDER = "includemap"
RECORD = "includemap-patch.json"


class PatchRecord(NamedTuple):
    pages: tuple[str, ...] = ()
    pruned: bool = False

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, "pruned": self.pruned, "pages": self.pages}, indent=0) + "\n"


def read_patch_record(root: str) -> PatchRecord | None:
    path = os.path.join(root, SITE_FOLDER, RECORD)
    if not os.path.isfile(path):
        return None
    try:
        data = json.loads(read_text(path))
        if data["format"] != FORMAT:
            raise UserError(f"{path} has format {data['format']}, from a newer includemap. Upgrade this one.")
        return PatchRecord(tuple(str(page) for page in data["pages"]), bool(data["pruned"]))
    except (Unreadable, ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path} is damaged. Delete it and run the command again.") from error
