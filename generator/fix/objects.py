"""What an object file holds: its code, as a digest, and the symbols that it needs and offers."""

import hashlib
import os
import shutil
from functools import cache
from typing import NamedTuple

from generator.source.compiler import TIME_LIMIT, Runner

# An object file for Windows starts with its machine, and has the time at which it was written.
_COFF_MACHINES = (b"\x4c\x01", b"\x64\x86", b"\xc4\x01", b"\x64\xaa", b"\x41\xa6")
_BIG_COFF = b"\0\0\xff\xff"


class Symbols(NamedTuple):
    needed: frozenset[str]
    offered: frozenset[str]


def code_digest(data: bytes) -> bytes:
    if data.startswith(_COFF_MACHINES):
        data = data[:4] + data[8:]
    elif data.startswith(_BIG_COFF):
        data = data[:8] + data[12:]
    return hashlib.sha256(data).digest()


class SymbolReader:
    """Asks `nm`: the one that belongs to the compiler or, if that cannot read the file, LLVM's."""

    def __init__(self, runner: Runner, scratch: str) -> None:
        self._runner, self._scratch = runner, scratch
        self._programs = cache(self._programs_for)

    def symbols(self, compiler: str, path: str) -> Symbols | None:
        """None if no `nm` can tell."""
        for program in self._programs(compiler):
            listed = self._runner.run([program, "-P", "-g", path], self._scratch, TIME_LIMIT)
            if not listed.error:
                rows = [line.split() for line in os.fsdecode(listed.output).splitlines()]
                kinds = {row[0]: row[1] for row in rows if len(row) > 1}
                needed = frozenset(name for name, kind in kinds.items() if kind in "Uwv")
                return Symbols(needed, frozenset(kinds) - needed)
        return None

    def _programs_for(self, compiler: str) -> list[str]:
        named = self._runner.run([compiler, "-print-prog-name=nm"], self._scratch, TIME_LIMIT)
        found = (shutil.which(name) for name in (os.fsdecode(named.output).strip(), "llvm-nm", "nm") if name)
        return list(dict.fromkeys(path for path in found if path and os.path.isabs(path)))
