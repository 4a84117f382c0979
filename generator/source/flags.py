"""Sorts a compiler's flags. A database may have come with a clone, so none that runs or writes anything is passed on.

A flag is *passed* to the compiler, *harmless* because it changes nothing that is included, or *dropped*, which a
warning then says.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from generator.source.command_line import CommandLine, is_like_msvc, local_path, with_response_files

# What each flag with a value means, and the ways to write it: GCC's, Clang's, nvcc's, IAR's and TI's.
_SPELLINGS = {
    "angled": "-I --include-directory --include-path --include_path",
    "quoted": "-iquote",
    "system": "-isystem --system-include -cxx-isystem -stdlib++-isystem",
    "late": "-idirafter --include-directory-after -isystem-after",
    "framework": "-F -iframework",
    "prefix": "-iprefix --include-prefix",
    "angled with prefix": "-iwithprefixbefore --include-with-prefix-before",
    "late with prefix": "-iwithprefix --include-with-prefix --include-with-prefix-after",
    "system with sysroot": "-iwithsysroot",
    "sysroot": "--sysroot",
    "header sysroot": "-isysroot",
    "define": "-D --define-macro --define",
    "undefine": "-U --undefine-macro --undefine",
    "forced": "-include --include --pre-include --preinclude",
    "macro file": "-imacros --imacros",
    "precompiled": "-include-pch",
    "language": "-x --language",
    "standard": "-std --std",
    "target": "-target --target",
    "architecture": "-arch",
    "specs": "-specs --specs",
    "toolchain": "--gcc-toolchain --gcc-install-dir -resource-dir",
    "output": "-o --output",
    "harmless": "-MF -MT -MQ -MJ -Xlinker -Xassembler -L -T --param -dumpbase -dumpbase-ext -dumpdir -ccbin "
    "--serialize-diagnostics -index-store-path -index-unit-output-path -framework",
    "dropped": "-B -wrapper -mllvm -Xarch_host -Xarch_device -Xcompiler -ivfsoverlay --config",
}
_MSVC_SPELLINGS = {
    "angled": "I",
    "system": "external:I imsvc",
    "define": "D",
    "undefine": "U",
    "forced": "FI",
}
_MEANING = {spelling: meaning for meaning, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_MSVC_MEANING = {
    sign + spelling: meaning
    for meaning, spellings in _MSVC_SPELLINGS.items()
    for spelling in spellings.split()
    for sign in "/-"
}
# The value of one of these follows at once, as in `-Iinclude`. That of any other follows a `=`, or is the next word.
_JOINED = (
    *("-iwithprefixbefore", "-iwithprefix", "-iwithsysroot", "-isystem", "-iquote", "-idirafter", "-iframework"),
    *("-iprefix", "-isysroot", "-imacros", "-include", "-MF", "-MT", "-MQ", "-MJ", "-I", "-F", "-D", "-U", "-x", "-o"),
)

_MACRO = re.compile(r"[A-Za-z_$][\w$]*(\([\w, .]*\))?(=[^\0\n]*)?")
_LANGUAGE = re.compile(r"(objective-)?c(\+\+)?(-header|-module)?|assembler-with-cpp|cuda|hip")
_PLAIN_VALUE = re.compile(r"\w[\w.+-]*")
# Such a flag names no file, since it has no slash and the compiler runs in an empty folder.
_PASSED = re.compile(
    r"""-[fmO][\w+.-]* (=\w[\w+.,:=-]*)?
      | -(ansi | pthreads? | trigraphs | undef | traditional-cpp | nostdinc(\+\+)? | nostdlibinc | nobuiltininc)
      | -W(no-)?deprecated   # it sets __DEPRECATED
      | --?stdlib=[\w+]+ | --driver-mode=(gcc|g\+\+)
    """,
    re.VERBOSE,
)
_WARNING = re.compile(r"-W[\w+#-]*(=[\w+=-]*)?|-pedantic(-errors)?|-w")
# These have the shape of a passed flag, and may bear on what is included. But they load code, write or run something.
_UNSAFE = re.compile(
    r"""-f(no-)?(
            plugin | pass-plugin | compare-debug | self-test | offload | openmp-targets | sycl | cuda | hip | gpu
          | (cxx-|implicit-|prebuilt-implicit-)?modules(?!-ts) | implicit-module | builtin-module | module-map(?!per)
          | depscan | cas- | preprocessed | driver-only | ltrans | wpa
        )
      | -m(odule- | llvm | mlir | ulti-?lib-config | ain-file | igrate | t-migrate)
    """,
    re.VERBOSE,
)
_HARMLESS = re.compile(
    r"""-f(no-)?(
            # Reports, and the files that hold them
            dump- | opt-info | (save-)?optimization-record | time- | mem-report | proc-stat | stack-usage
          | callgraph-info | crash-diagnostics | (color-|ansi-escape-|caret-)?diagnostics | message-length | analyzer
          | profile- | auto-profile | memory-profile | test-coverage | coverage- | branch-probabilities | deps-
          | codegen-data | sanitize-(ignorelist|blacklist|coverage-(allow|ignore)list)
            # Linking, and what goes into the object file
          | use-ld | use-linker | lto | fat-lto | thin-?l | whole-program-vtables | split-lto | embed- | random-seed
          | (file|debug|macro)-(prefix-map|compilation-dir) | integrated-
            # Compiled modules and precompiled headers, whose sources we read instead
          | module-(mapper|file|output|name|header) | prebuilt-module | pch-
            # How the preprocessor's output looks
          | syntax-only | directives-only | working-directory | debug-cpp | rewrite- | use-line-directives
          | minimize-whitespace | keep-system-includes
        ).*
      | -[cSvsHPCpzu] | -CC | -M(D|MD|P|G|V) | -g.* | -W[al],.* | -[lLT].+ | -d[ADIMNU] | -R(no-)?pass.*
      | -(pipe | pg | shared.* | static.* | rdynamic | (no-)?pie | nostdlib(\+\+)? | nostartfiles | nodefaultlibs)
      | --?(coverage | save-temps(=\w+)? | no-canonical-prefixes | Qunused-arguments | emit-(pch|llvm)) | --
    """,
    re.VERBOSE,
)
_COMPILES_NOTHING = ("-E", "-M", "-MM", "-cc1as", "--version", "-###")

_Treatment = Literal["passed", "warning", "harmless", "dropped"]


@dataclass
class Flags:
    """What a command's flags say. Folders are absolute, but `forced` and `macro_files` are as written.

    `macros` has the -D and -U flags as GCC spells them. `for_trusted` go only to a compiler that the user vouches for.
    """

    quoted: list[str] = field(default_factory=list)
    angled: list[str] = field(default_factory=list)
    system: list[str] = field(default_factory=list)
    late: list[str] = field(default_factory=list)
    frameworks: list[str] = field(default_factory=list)
    macros: list[str] = field(default_factory=list)
    forced: list[str] = field(default_factory=list)
    macro_files: list[str] = field(default_factory=list)
    precompiled: list[str] = field(default_factory=list)
    passed: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    for_trusted: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    # Each word that is no flag, as an absolute path, with the language that -x had set by then.
    inputs: dict[str, str] = field(default_factory=dict)
    language: str = ""
    output: str = ""
    compiles: bool = True
    # Whether this is the process that Clang's driver starts, and not the driver.
    is_internal: bool = False


def read_flags(line: CommandLine, source: str) -> Flags:
    return _Reader(line, source).read()


class _Reader:
    def __init__(self, line: CommandLine, source: str) -> None:
        self._line, self._source = line, source
        self._flags = Flags(dropped=list(line.passed_over))
        self._words = with_response_files(line)
        self._is_like_msvc = is_like_msvc(line.program) or "--driver-mode=cl" in self._words
        self._prefix = ""
        self._sysroots: dict[str, str] = {}
        # These are placed last, since the sysroot may come after them.
        self._folders: list[tuple[list[str], str]] = []

    def read(self) -> Flags:
        words = self._unwrapped()
        for word in words:
            meaning, value = _meaning_of(word, is_like_msvc=self._is_like_msvc and word != self._source)
            if word == "/link":
                break
            if meaning:
                self._add(meaning, word, next(words, "") if value is None else value)
            else:
                self._add_plain(word)
        sysroot = self._sysroots.get("header sysroot") or self._sysroots.get("sysroot", "")
        for folders, folder in self._folders:
            if folder.startswith(("=", "$SYSROOT")):
                folder = sysroot + folder.removeprefix("=").removeprefix("$SYSROOT")
            folders.append(local_path(self._line, folder))
        return self._flags

    def _unwrapped(self) -> Iterator[str]:
        """The words, with -Wp, -Xclang and -Xpreprocessor taken off those flags that we read ourselves."""
        words = iter(self._words)
        for word in words:
            if word.startswith("-Wp,"):
                yield from self._for_the_preprocessor(word.split(",")[1:])
            elif word in ("-Xclang", "-Xpreprocessor"):
                inner = [next(words, "")]
                meaning, value = _meaning_of(inner[0], is_like_msvc=False)
                if meaning and value is None:
                    value = next(words, "")
                    inner.append(next(words, "") if value == word else value)
                yield from self._for_the_preprocessor(inner)
            else:
                yield word

    def _for_the_preprocessor(self, words: list[str]) -> Iterator[str]:
        following = iter(words)
        for word in following:
            meaning, value = _meaning_of(word, is_like_msvc=False)
            if word in ("-MD", "-MMD"):  # here, these name their file
                next(following, "")
            elif meaning:
                yield word
                if value is None:
                    yield next(following, "")
            elif word == "-fopenmp":  # as Apple's Clang takes it
                self._flags.passed += ["-Xpreprocessor", word]
            elif word.startswith("-") and _treatment_of(word) != "harmless":
                self._flags.dropped.append(word)

    def _add(self, meaning: str, flag: str, value: str) -> None:
        """Notes a flag that has a value. One whose value is not understood is dropped."""
        is_understood = (
            meaning == "harmless"
            or self._add_folder(meaning, value)
            or self._add_for_the_preprocessor(meaning, value)
            or self._add_for_the_compiler(meaning, flag, value)
        )
        if not is_understood:
            self._flags.dropped.append(flag if flag.endswith(value) else f"{flag} {value}")

    def _add_folder(self, meaning: str, value: str) -> bool:
        flags = self._flags
        lists = {"quoted": flags.quoted, "angled": flags.angled, "system": flags.system, "late": flags.late}
        match meaning:
            case "quoted" | "angled" | "system" | "late" if value != "-":
                self._folders.append((lists[meaning], value))
            case "framework":
                self._folders.append((flags.frameworks, value))
            case "prefix":
                self._prefix = value
            case "angled with prefix" | "late with prefix" if self._prefix:
                self._folders.append((lists[meaning.removesuffix(" with prefix")], self._prefix + value))
            case "system with sysroot":
                self._folders.append((flags.system, f"={value}"))
            case "sysroot" | "header sysroot":
                path = self._sysroots[meaning] = local_path(self._line, value)
                flags.passed += [f"--sysroot={path}"] if meaning == "sysroot" else ["-isysroot", path]
            case _:
                return False
        return True

    def _add_for_the_preprocessor(self, meaning: str, value: str) -> bool:
        flags = self._flags
        match meaning:
            case "define" | "undefine" if _MACRO.fullmatch(macro := self._macro(value)):
                flags.macros.append(("-D" if meaning == "define" else "-U") + macro)
            case "forced" | "macro file":
                names = flags.forced if meaning == "forced" else flags.macro_files
                names.append(value.replace("\\", "/") if self._line.is_for_windows else value)
            case "precompiled":
                flags.precompiled.append(local_path(self._line, value))
            case _:
                return False
        return True

    def _add_for_the_compiler(self, meaning: str, flag: str, value: str) -> bool:
        flags = self._flags
        match meaning:
            case "language" if value == "none" or _LANGUAGE.fullmatch(value):
                flags.language = "" if value == "none" else value
            case "standard" if _PLAIN_VALUE.fullmatch(value):
                flags.passed.append(f"-std={value}")
            case "target" if _PLAIN_VALUE.fullmatch(value):
                flags.passed.append(f"--target={value}")
            # The preprocessor runs for one architecture at a time.
            case "architecture" if _PLAIN_VALUE.fullmatch(value) and "-arch" not in flags.passed:
                flags.passed += ["-arch", value]
            case "specs" | "toolchain":
                path = local_path(self._line, value)
                flags.for_trusted.append(f"{flag.partition('=')[0]}={path if os.path.exists(path) else value}")
            case "output":
                flags.output = os.path.normpath(local_path(self._line, value))
            case _:
                return False
        return True

    def _macro(self, value: str) -> str:
        name, sign, rest = value.partition("#")
        return f"{name}={rest}" if self._is_like_msvc and sign and "=" not in name else value

    def _add_plain(self, word: str) -> None:
        flags = self._flags
        if word in _COMPILES_NOTHING and not self._is_like_msvc:
            flags.compiles = False
        elif word == "-cc1":
            flags.is_internal = True
        elif self._is_like_msvc and word[1:3] in ("Yu", "Yc") and word[0] in "/-":
            flags.precompiled.append(word[3:].replace("\\", "/"))
        elif word.startswith("@"):
            flags.dropped.append(word)  # a response file that is not there
        elif not word.startswith("-"):
            flags.inputs[os.path.normpath(local_path(self._line, word))] = flags.language
        elif (treatment := _treatment_of(word)) != "harmless":
            {"passed": flags.passed, "warning": flags.warnings, "dropped": flags.dropped}[treatment].append(word)


@lru_cache(maxsize=65_536)
def _meaning_of(word: str, *, is_like_msvc: bool) -> tuple[str, str | None]:
    """What a flag with a value means, and the value; None if that is the next word. Any other word means nothing."""
    if is_like_msvc:
        for spelling, meaning in _MSVC_MEANING.items():
            if word.startswith(spelling):
                return meaning, word.removeprefix(spelling) or None
    if word in _MEANING:
        return _MEANING[word], None
    flag, sign, value = word.partition("=")
    # In `-I=/usr/include`, the sign stands for the sysroot.
    if sign and flag in _MEANING and flag != "-I":
        return _MEANING[flag], value
    for spelling in _JOINED:
        if word.startswith(spelling):
            return _MEANING[spelling], word.removeprefix(spelling)
    return "", None


@lru_cache(maxsize=65_536)
def _treatment_of(flag: str) -> _Treatment:
    if _HARMLESS.fullmatch(flag):
        return "harmless"
    if _PASSED.fullmatch(flag) and not _UNSAFE.match(flag):
        return "passed"
    if _WARNING.fullmatch(flag):
        return "warning"
    return "dropped"
