"""Finds the other programs that includemap starts, such as git, Doxygen and compilers."""

import os
import shutil
import sys


def find_program(name: str) -> str | None:
    """The absolute path of a program on the PATH.

    The working folder is often a clone, and must not supply one. Windows would look there first, and so would any
    system with a relative folder on its PATH. A batch file does not count, since cmd.exe reinterprets its arguments.
    """
    if sys.platform == "win32" and not name.lower().endswith(".exe"):
        name += ".exe"
    for folder in os.get_exec_path():
        if os.path.isabs(folder) and (found := shutil.which(os.path.join(folder, name))):
            return found
    return None
