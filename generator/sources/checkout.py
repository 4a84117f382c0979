"""The git repository around the working folder."""

import os
import subprocess


def tracked_files() -> set[str]:
    """From the top of the repository. Empty without git, or outside a repository."""
    try:
        listed = subprocess.run(["git", "ls-files", "-z", "--full-name", ":/"], capture_output=True, check=False)
    except OSError:
        return set()
    return set(os.fsdecode(listed.stdout).split("\0")) - {""}
