"""Sorts the identifiers in a file's code by where they stand. This is no parser, so each set is only about right."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from generator.language.effects import Effects, effects_in
from generator.language.macros import Macros, macros_in
from generator.language.standard import headers_needed

_NAME_BYTES = bytes(byte if chr(byte).isalnum() or byte in b"_\n" or byte > 127 else ord(" ") for byte in range(256))
_RESERVED = b"""
    alignas alignof and asm auto bool break case catch char class const const_cast consteval constexpr continue decltype
    default define defined delete do double dynamic_cast elif else endif enum explicit extern false final float for
    friend goto if ifdef ifndef inline int long mutable namespace new noexcept not nullptr operator or override private
    protected public register reinterpret_cast requires return short signed sizeof static static_assert static_cast std
    struct switch template this throw true try typedef typeid typename undef union unsigned using virtual void volatile
    wchar_t while __attribute__ __cplusplus __declspec __FILE__ __LINE__ __VA_ARGS__
"""
_LIBRARY = b"""
    FILE NULL int8_t int16_t int32_t int64_t intptr_t off_t ptrdiff_t size_t ssize_t time_t uint8_t uint16_t uint32_t
    uint64_t uintptr_t va_list istream ostream string vector
"""
_STANDARD_TYPES = frozenset(_LIBRARY.split())
KEYWORDS = frozenset(_RESERVED.split())

# std::vector
_STANDARD = re.compile(rb"std::(?<!\wstd::)\w+")
# .size
_MEMBER = re.compile(rb"\.(?<!\.\.\.)\w+")
# ::begin
_QUALIFIED = re.compile(rb":: *~?(\w+)")
_OWNED = re.compile(rb"(?<!\w)(\w++)~? *::(\w*)")  # matched backwards
# #define NAME(parameters) body
_MACRO_BODY = re.compile(rb"# *define +(\w+)(\([^()\n]*\))?([^\n]*)")
# get_ ## name
_PASTE = re.compile(rb"\b\w+(?: *## *\w+)+")
# MACRO(one) and MACRO(one, two)
_MACRO_ARGUMENTS = re.compile(rb"\((?<=[A-Z]\() *+(\w++) *+(?:, *+(\w++) *+)?\)")
# #ifndef INSIDE, followed by #error
_REFUSAL = re.compile(rb"# *+if(?:n?def)?([^\n#]*+)[^#]*+(?:# *else[^#]*+)?# *error")
# private, include "all.h"
_PRAGMA = re.compile(r"(private)(?:, *include *([\"<][^\">]+[\">]))?|\w+")
# ::member, `* parameter,` and numbers
_NOT_OUTER = re.compile(rb":: *+~?\w+|[*&] \w++ *+(?:[,=]|\)(?! *+\())|\b\d\w*")
_DIRECTIVE = re.compile(rb"# *(?:define +(\w+))?[^\n]*")
# The names inside the braces of these three are as visible as those outside.
_NAMESPACE = re.compile(rb"namespace\b([^;{}=]{0,200}+)\{")
_LINKAGE = re.compile(rb"extern\s*+0?\s*+\{")
_ENUM = re.compile(rb"enum(?! +class| +struct)([\w:\s]{0,200})\{([^{}]*)\}")
_BRACE = re.compile(rb"([{}])")
# class Oven final : Base {
_TYPE = re.compile(rb"(?:class|struct|union|enum)\s[\w\s:]{0,200}?\b(\w++)\s*+(?:final\s*+)?(?::[^:]|\{)")
# struct Oven;
_FORWARD = re.compile(rb"(?:class|struct|union) +(?:\w+ +)?(\w+) *;")
# <typename T,
_TEMPLATE_PARAMETER = re.compile(rb"[<,] ?(?:class|typename)[ .]+(\w+) *(?=[,>=])")
_ALIAS = re.compile(rb"using +(\w+) *=")
# typedef int Count; and typedef void (*Hook)(int);
_TYPEDEF = re.compile(rb"typedef\b[^;]{0,200}?\b(\w++)(?:\) *+\(| *+[\[;])")
_ALIASING = re.compile(rb"(?:using|typedef)[^;]*")
# operator<<(Stream, Oven) and struct hash<Oven>
_EXTENDING = re.compile(rb"operator[^\w(]+\([^()]*|(?:class|struct) +[\w:]+ *<[^{;:]*")
_OWNER = re.compile(rb"\( *\w+~?::(?:>[^<>]*<)?(\w+)")  # matched backwards
# (int size, Hook (hook))
_PARAMETERS = re.compile(rb"\((?:[^()]++|\([^()]*+\))*+\)(?! *+\()")
# A name that follows a type. It is matched backwards, so as to start at a rare character.
_NOT_TYPES = b"return new throw else case delete define const class struct union enum typename public private virtual"
_DECLARED = re.compile(
    rb"[,;()=\[] *+(\w++)(?<!\d)(?:[ \n]+[*&]*|[*&]+ )(?!(?:%s)\b)(?:\w|>(?! ))" % _NOT_TYPES.replace(b" ", b"|")[::-1]
)


# Doxygen does not mark the strings and comments in a directive.
_NOT_CODE = re.compile(
    rb'# *(?:include|import|pragma|error|warning)[^\n]*|"[^"\n]*"|//[^\n]*|/\*[^\n]*?(?:\*/|(?=\n)|$)'
)
_NOT_DECLARED = re.compile(_NOT_CODE.pattern.replace(b"pragma|", b""))
_FIRST_CODE = re.compile(rb"^ *+(?!extern *+0? *+\{? *+$)[A-Za-z_]", re.MULTILINE)
_CONTINUED = re.compile(rb"\\ *\n")

# A macro's name, parameters and body.
_Macro = tuple[bytes, bytes, bytes]


class Identifiers(NamedTuple):
    """A file's identifiers, by where they stand.

    Each field holds words with spaces between, which is quick to hand from one process to another.

    The outside is what stands in no class or function.
    """

    mentions: bytes  # all but what follows . or ->, and the next
    inner: bytes  # the functions and variables that it declares, other than outside
    types: bytes  # its macros, and the types that it defines outside
    values: bytes  # the functions and variables that it declares outside
    forward_declares: bytes  # the types that it only declares there
    aliased: bytes  # those of them that it gives another name
    extends: bytes  # the types for which it defines a member, an operator or a specialisation there
    outer: bytes  # the other words there
    namespaces: bytes
    qualified: bytes  # as `Owner::name`, each name that it spells only with an owner
    pasting: bytes  # as `MACRO=` and a piece, each fixed piece that one of its macros pastes; the piece may be empty
    macro_words: bytes  # as `MACRO=word`, the words of each of its macros that calls or is given another
    arguments: bytes  # of what looks like a macro: each sole argument, and each pair joined
    refuses: bytes  # the macros without which it stops with an #error


class Pragma(NamedTuple):
    """One of include-what-you-use's comments. `public` is the header that a private one names."""

    line: int
    word: str
    public: str | None


class Code(NamedTuple):
    """What the names and declarations of one file tell.

    `numbers` has the first line of each of the `words`. `start` is the first line that is not a directive.

    The place of each of the `effects` is its line.
    """

    lines: int
    words: bytes
    numbers: list[int]
    start: int | None
    has_statements: bool
    names: Identifiers
    effects: Effects
    pragmas: list[Pragma]
    standard_headers: list[str]
    macros: Macros

    def first_lines(self) -> dict[bytes, int]:
        return dict(zip(self.words.split(), self.numbers, strict=True))


def code_of(
    count: int,
    numbers: Sequence[int],
    whole: bytes,
    comments: Iterable[tuple[int, str]],
    switched_off: Iterable[bytes] = (),
) -> Code:
    """Reads code that has no comments and no literals.

    `whole` has a line for each of `numbers`. `comments` has what follows each `IWYU pragma:`, with its line.

    `switched_off` are the macros that a comment defines, as in `/* #undef HAVE_POLL */`.
    """
    text = _NOT_CODE.sub(b"", whole)
    first = _FIRST_CODE.search(_CONTINUED.sub(b"\n#", text))
    start = None if first is None else numbers[first.string.count(b"\n", 0, first.start())]
    free = _MEMBER.sub(b".", _STANDARD.sub(b"std", text.replace(b"->", b".")))
    last_first = zip(reversed(numbers), reversed(spaced(free).split(b"\n")), strict=False)
    first_lines = {word: number for number, line in last_first for word in line.split()}
    refuses = _words(b" ".join(_REFUSAL.findall(whole))) if b"error" in whole else ()
    names = identifiers_in(_CONTINUED.sub(b" ", free), refuses)
    effects = effects_in(_NOT_DECLARED.sub(b"", whole), set(names.types.split()))
    numbered = [effect._replace(place=numbers[effect.place]) for effect in effects.found]
    return Code(
        lines=count,
        words=b" ".join(first_lines),
        numbers=list(first_lines.values()),
        start=start,
        has_statements=b";" in text,
        names=names,
        effects=effects._replace(found=numbered),
        pragmas=list(_pragmas(comments)),
        standard_headers=headers_needed(text, set(first_lines)),
        macros=macros_in(whole, numbers, switched_off),
    )


def _pragmas(comments: Iterable[tuple[int, str]]) -> Iterator[Pragma]:
    for line, rest in comments:
        if found := _PRAGMA.match(rest.strip()):
            yield Pragma(line, word=found[1] or found[0], public=found[2])


def identifiers_in(text: bytes, refuses: Iterable[bytes] = ()) -> Identifiers:
    """Sorts the identifiers of some code, from which members and the standard library's names have been taken out."""
    outside = _outside(_DIRECTIVE.sub(b"", text))
    bare = _PARAMETERS.sub(b"(", outside)
    types = {*_TYPE.findall(outside), *_DIRECTIVE.findall(text), *_ALIAS.findall(bare), *_TYPEDEF.findall(bare)}
    forward_declares = set(_FORWARD.findall(outside)) - types
    values = {word for word in _declared(bare) if not word.isupper() or word + b"(" not in outside}
    values -= types | _STANDARD_TYPES
    declared_outside = types | values | forward_declares
    inner = _declared(text).union(_TEMPLATE_PARAMETER.findall(text)) - declared_outside

    owned = _owned(text)
    unqualified = _words(_QUALIFIED.sub(b"", text)) if owned else set()
    aliased = _words(b" ".join(_ALIASING.findall(outside))) if forward_declares else set()
    macros = _MACRO_BODY.findall(text)
    return Identifiers(
        mentions=_joined(_words(text) - inner.difference(name for _, name in owned)),
        inner=_joined(inner),
        types=_joined(types),
        values=_joined(values),
        forward_declares=_joined(forward_declares),
        aliased=_joined(forward_declares & aliased),
        extends=_joined(_extended(outside, types) - inner - _STANDARD_TYPES),
        outer=_joined(_words(_NOT_OUTER.sub(b" ", outside)) - inner - declared_outside - _STANDARD_TYPES),
        namespaces=_joined(_words(b" ".join(_NAMESPACE.findall(text)))),
        qualified=_joined({b"%s::%s" % (owner, name) for owner, name in owned if name not in unqualified}),
        pasting=_joined(_pasting(macros)),
        macro_words=_joined(_macro_words(macros)),
        arguments=_joined({first + second for first, second in _MACRO_ARGUMENTS.findall(text)}),
        refuses=_joined(set(refuses)),
    )


def _owned(text: bytes) -> list[tuple[bytes, bytes]]:
    """The owner and the name of each `Owner::name`. The pattern is slow, so it gets only the lines that may match."""
    lines = {line for line in text.split(b"\n") if b"::" in line}
    return [(owner[::-1], name[::-1]) for name, owner in set(_OWNED.findall(b"\n".join(lines)[::-1]))]


def _joined(words: set[bytes]) -> bytes:
    return b" ".join(sorted(words - KEYWORDS))


def _pasting(macros: Iterable[_Macro]) -> set[bytes]:
    found = set()
    for name, parameters, body in macros:
        if b"##" in body and (pastes := _PASTE.findall(body)):
            pieces = _words(b" ".join(pastes)) - _words(parameters)
            found |= {b"%s=%s" % (name, piece) for piece in (*pieces, b"")}
    return found


def _macro_words(macros: Iterable[_Macro]) -> set[bytes]:
    found = set()
    for name, parameters, body in macros:
        if b"(" in body:
            words = _words(body) - _words(parameters) - KEYWORDS
            found |= {b"%s=%s" % (name, word) for word in words}
    return found


def _extended(outside: bytes, types: set[bytes]) -> set[bytes]:
    """The types of other files that get a member, an operator or a specialisation here.

    What involves one of the file's own types comes with that type.
    """
    involved = (words for words in map(_words, _EXTENDING.findall(outside)) if words.isdisjoint(types))
    return _words(b" ".join(_OWNER.findall(outside[::-1]))[::-1]).union(*involved)


def _opened(enum: re.Match[bytes]) -> bytes:
    """An enum, rewritten as declarations: Each value becomes a variable, and a name after the braces a type."""
    return b"; int %s; typedef enum %s{}" % (b"; int ".join(map(bytes.strip, enum[2].split(b","))), enum[1])


def spaced(text: bytes) -> bytes:
    """The text with a space for each byte that is part of no word, and ends no line."""
    return text.translate(_NAME_BYTES)


def _words(text: bytes) -> set[bytes]:
    return set(spaced(text).split())


def _declared(text: bytes) -> set[bytes]:
    return set(b" ".join(_DECLARED.findall(text[::-1]))[::-1].split())


def _outside(text: bytes) -> bytes:
    """The text without the bodies of classes and functions.

    A brace that closes nothing ended a namespace. Where the branches of an #if upset the count, all is kept.
    """
    if text.count(b"{") != text.count(b"}"):
        return text
    text = _ENUM.sub(_opened, _LINKAGE.sub(b";", _NAMESPACE.sub(b";", text)))
    kept, depth = [], 0
    for part in _BRACE.split(text):
        if not depth:
            kept.append(part)
        if part == b"{":
            depth += 1
        elif part == b"}":
            depth = max(depth - 1, 0)
            if not depth:
                kept.append(b" int ")  # stands for the type in `typedef struct {...} Name;`
    return b"".join(kept)
