"""Other programs, such as git, Doxygen and compilers: finding them, and writing commands for the user to run."""

import os
import re
import shlex
import shutil
import sys

_PLAIN_ON_WINDOWS = re.compile(r"[\w.:/\\~+-]+")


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


def shell_word(text: str) -> str:
    """Quotes one argument of a command that a message suggests. Single quotes mean nothing to cmd.exe."""
    if sys.platform != "win32":
        return shlex.quote(text)
    return text if _PLAIN_ON_WINDOWS.fullmatch(text) else f'"{text}"'
