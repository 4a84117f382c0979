"""The warnings about reading code: what was not read, not run, or not passed on."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence

from generator.files import shown_from
from generator.problems import Notice, plural, some_of
from generator.programs import shell_word
from generator.source.answer_cache import Answer
from generator.source.assembly import Ambiguity
from generator.source.compiler import dropped_flags
from generator.source.database import Build, Command
from generator.source.drivers import Drivers
from generator.source.files import Files
from generator.source.tree import Tree

_FLAGS_SHOWN = 20
_FOLDERS_SHOWN = 8


def unused_databases(builds: Sequence[Build], used: Collection[Command], tree: Tree) -> Iterator[Notice]:
    for build in builds:
        if not any(command in used for command in build.commands):
            text = (
                f"{build.database} lists none of the files in {tree.top}. Make it again here, or name another with -p."
            )
            yield Notice("database unused", build.name or "", text)


def stand_ins(commands: Collection[Command], drivers: Drivers) -> Iterator[Notice]:
    for compiler in sorted({command.compiler for command in commands}):
        if (driver := drivers.of(compiler)).is_a_stand_in:
            text = f"{compiler} does not exist here, so {driver.path} was asked in its place, and may answer otherwise."
            yield Notice("compiler replaced", os.path.basename(compiler), text)


def flags_left_out(commands: Collection[Command], drivers: Drivers) -> Iterator[Notice]:
    flags: set[str] = set()
    untrusted = set()
    for command in commands:
        if (driver := drivers.of(command.compiler)).path:
            flags.update(dropped_flags(command, driver))
            if command.for_trusted and not driver.is_trusted:
                untrusted.add(driver.path)
    if flags:
        text = (
            f"the compiler was asked without {some_of(flags, _FLAGS_SHOWN)}. Such a flag may run or write something, "
            "or is unknown here. If it sets a macro or a folder, give that with -D or -I."
        )
        if untrusted:
            text += f" If you trust the database, {_query_driver(untrusted)} passes on its specs and toolchain."
        yield Notice("flags dropped", "", text)


def unanswered(files: Files, answers: Mapping[Command, Answer], drivers: Drivers) -> Iterator[Notice]:
    failed = [command for command, answer in answers.items() if answer.error]
    if not failed:
        return
    tree, first = files.tree, failed[0]
    source = shown_from(tree.repository, first.source)
    error = answers[first].error.replace(os.path.join(tree.place or tree.repository, ""), "")
    text = (
        f"the compiler gave no answer for {len(failed):,} of {plural(len(answers), 'command')}, so that "
        f"code was read without it, with the database's flags. For {source}: {error}"
    )
    if untrusted := {command.compiler for command in failed if drivers.of(command.compiler).needs_trust}:
        text += f". If you trust it, add {_query_driver(untrusted)}"
    yield Notice("compiler unanswered", "", text)


def _query_driver(compilers: Collection[str]) -> str:
    return " ".join(f"--query-driver {shell_word(compiler)}" for compiler in sorted(compilers))


def unreadable(files: Files, shown: Mapping[str, str]) -> Iterator[Notice]:
    for name, cause in sorted((shown[path], cause) for path, cause in files.unreadable.items() if path in shown):
        yield Notice("not read", name, f"{name}: not read, because {cause}")


def ambiguous(ambiguities: Sequence[Ambiguity]) -> Iterator[Notice]:
    if not ambiguities:
        return

    def folders(ambiguity: Ambiguity) -> list[str]:
        name = ambiguity.spelling[1:-1]
        return [path.removesuffix(name).removesuffix("/") or "." for path in ambiguity.candidates]

    first = min(ambiguities)
    flags = {f"-I {folder}" for ambiguity in ambiguities for folder in folders(ambiguity)}
    text = (
        f"{plural(len(ambiguities), 'include')} could mean any of several files: {first.includer} includes "
        f"{first.spelling}, which is in {' and in '.join(folders(first)[:3])}. Name the right folders "
        f"({some_of(flags, _FOLDERS_SHOWN)}), or give a compile_commands.json with -p."
    )
    yield Notice("ambiguous includes", "", text)
