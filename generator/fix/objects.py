"""What an object file holds: its sections, and the symbols that it needs and offers."""

import hashlib
import os
import re
from functools import cache
from typing import NamedTuple

from generator.programs import find_program
from generator.source.compiler import TIME_LIMIT, Runner

# An object file for Windows starts with its machine, and has the time at which it was written.
_COFF_MACHINES = (b"\x4c\x01", b"\x64\x86", b"\xc4\x01", b"\x64\xaa", b"\x41\xa6")
_BIG_COFF = b"\0\0\xff\xff"
_BLOCK = re.compile(rb"^(?=Contents of section |RELOCATION RECORDS FOR )", re.MULTILINE)
# These tables only list the other sections, in their order.
_FOLLOWS_THE_ORDER = re.compile(rb"(Contents of section |RELOCATION RECORDS FOR \[)\.(eh_frame|group)\]?:")
# In a row of `objdump -h`, the section's number and its offset in the file.
_PLACE_IN_FILE = re.compile(rb"^ *\d+ (\S+(?: +[0-9a-f]+){3}) +[0-9a-f]+ +(2\*\*.*)")


class Symbols(NamedTuple):
    needed: frozenset[str]
    offered: frozenset[str]


def without_time(data: bytes) -> bytes:
    if data.startswith(_COFF_MACHINES):
        return data[:4] + data[8:]
    if data.startswith(_BIG_COFF):
        return data[:8] + data[12:]
    return data


class ObjectReader:
    """Asks `nm` and `objdump`: those that belong to the compiler or, if they cannot read the file, LLVM's."""

    def __init__(self, runner: Runner, scratch: str) -> None:
        self._runner, self._scratch = runner, scratch
        self._programs = cache(self._programs_for)

    def symbols(self, compiler: str, path: str) -> Symbols | None:
        """The symbols of an object file. None if no `nm` can tell."""
        listing = self._ask(compiler, "nm", "-P", "-g", path)
        if listing is None:
            return None
        rows = [line.split() for line in os.fsdecode(listing).splitlines()]
        kinds = {row[0]: row[1] for row in rows if len(row) > 1}
        needed = frozenset(name for name, kind in kinds.items() if kind in "Uwv")
        return Symbols(needed, frozenset(kinds) - needed)

    def sections_digest(self, compiler: str, path: str) -> bytes | None:
        """A digest that is equal for two ELF objects whose sections differ only in their order. None if no `objdump`
        can tell. GCC writes inline functions, each in a section of its own, in an order that unused declarations can
        change.
        """
        contents = self._ask(compiler, "objdump", "-w", "-s", "-r", path)
        tables = self._ask(compiler, "objdump", "-w", "-h", "-t", path)
        if not contents or not tables or b"file format elf" not in tables:
            return None
        blocks = [block.strip() for block in _BLOCK.split(contents)[1:] if not _FOLLOWS_THE_ORDER.match(block)]
        rows = [_PLACE_IN_FILE.sub(rb"\1 \2", row) for row in tables.splitlines() if os.fsencode(path) not in row]
        return hashlib.sha256(b"\n".join([*sorted(blocks), *sorted(rows)])).digest()

    def _ask(self, compiler: str, tool: str, *arguments: str) -> bytes | None:
        for program in self._programs(compiler, tool):
            finished = self._runner.run([program, *arguments], self._scratch, TIME_LIMIT)
            if not finished.error:
                return finished.output
        return None

    def _programs_for(self, compiler: str, tool: str) -> list[str]:
        named = self._runner.run([compiler, f"-print-prog-name={tool}"], self._scratch, TIME_LIMIT)
        names = [os.fsdecode(named.output).strip(), f"llvm-{tool}", tool]
        found = [find_program(name) for name in names if name]
        return list(dict.fromkeys(path for path in found if path))
