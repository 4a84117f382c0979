"""Finds a header's side effects: what it does to code that never names it.

One rule: each declaration and directive must have a form that is known to take effect only by being named.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from typing import NamedTuple

from generator.language.macros import DIRECTIVE
from generator.model.graph import EffectKind

_MACRO = re.compile(rb"(\w+)(\([^()]*\))?(.*)", re.DOTALL)
_HARMLESS_PRAGMA = re.compile(rb"once|mark|(end)?region|message|(GCC|clang) +system_header")
_ABOUT_WARNINGS = re.compile(rb"warning|(GCC|clang) +diagnostic")
# Macros that change what a library's header does, if they are defined before it.
_FOR_LIBRARIES = re.compile(
    rb"""_[_A-Z]\w*                                       # reserved, such as _GNU_SOURCE
       | N?DEBUG | UNICODE | STRICT | WINVER | FD_SETSIZE
       | \w{0,100}_LEAN\w* | \w*_(IMPLEMENTATION|MAIN)     # WIN32_LEAN_AND_MEAN, STB_IMAGE_IMPLEMENTATION
       | NO(?!RETURN|INLINE|EXCEPT|NE)[A-Z]+               # NOMINMAX
       | (BOOST|EIGEN|FMT|GL|GLM|GTEST|OPENSSL|QT|SPDLOG|ASIO|CATCH|DOCTEST|PY|SDL)_\w+
       | new | delete | assert | (m|c|re)alloc | free | min | max
       | private | protected | class | struct | static | virtual | final
    """,
    re.VERBOSE,
)
# It may stand for a member, and members are not traced.
_RENAMES_A_MEMBER = re.compile(rb"[a-z][a-z\d]* +[a-z]\w* *|[a-z]\w* +\w+(\.\w+)+ *")
_FEATURE_ENDINGS = b"_SOURCE", b"DEBUG", b"_BITS"
_ENDS_AT_ONCE = re.compile(rb"\s*# *endif")
_WORD = re.compile(rb"\w+")
# class Oven final : Base {
_DEFINED_TYPE = re.compile(rb"(?:class|struct|enum)\s[\w\s]{0,400}?\b(\w++)\s*+(?:final\s*+)?(?::[^:]|\{)")
_FROM_PARAMETERS_ON = re.compile(rb"(?:\boperator\b|\().*", re.DOTALL)
# Patterns take more than linear time on a statement, so a longer one than this is not judged.
_LONGEST_STATEMENT = 10_000
_MOST_BRACES_IN_A_STATEMENT = 100
_LONGEST_SCOPE_OPENING = 1_000
_JOINS = re.compile(rb"\\ *\n|(?<! ) *+## *")
_BRACE = re.compile(rb"[{}]")
# What follows the braces of an initialiser, or of `struct {...} name;`.
_GOES_ON = re.compile(rb"\s*[;,{)]|\s*\w+ *[;,]")
# namespace kiln, or extern "C", before a brace
_OPENS_SCOPE = re.compile(rb"(?:\bnamespace +\w[\w :]*|\bextern *0?) *$")
# [[nodiscard]], __attribute__((used)), alignas(8)
_ATTRIBUTE = re.compile(
    rb"\[\[(?!\[).{0,500}?\]\]|"
    rb"\b(?:__attribute__|__declspec|alignas|decltype) *\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
)
_RUNS_ITSELF = re.compile(rb"\b_*(constructor|destructor|used|section|init_priority)_*\b")
# REGISTER(Oven), alone on its line
_MACRO_CALL = re.compile(rb"\s*([A-Z_][A-Z\d_]+)\b *(\((?:[^()]|\([^()]*\))*\))?( *(?:\n|\Z|\{\}))?")
# template <class T>
_TEMPLATE = re.compile(rb"template *<(?:[^<>]|<(?:[^<>]|<[^<>]*>)*>)+> *")
# template <> ..., template class ..., struct hash<Oven>
_SPECIAL = re.compile(rb"\btemplate\b *(?:< *>|(?! *<))|^(?:class|struct|union) [\w :]*\w *<")
_BASES = re.compile(rb"(?<!:):(?!:).*")
# A typedef, an alias, a static_assert or a concept.
_NAMES_ONLY = re.compile(rb"typedef\b|\btypedef |^using \w+ *=|^(?:static_assert|_Static_assert|concept)\b")
# The definition or declaration of a type, and nothing else: EXPORT class Oven {}
_TYPE = re.compile(
    rb"(?:[A-Z\d_]+ )*(?:class|struct|union|enum)\b"
    rb"(?:(?:[^{=]*[^{=) ])? *\{\}|(?: class| struct| auto| [A-Z\d_]+)* [\w:]+(?: *: [\w :]+)?)"
)
# register_oven(Gas)
_BARE_CALL = re.compile(rb"(?!static_assert|void|int\b|char\b)([a-z]\w*) *\(.*\)")
# `Hook hook(slot)` declares a function only if `slot` is a type.
_SOLE_WORDS = re.compile(rb"(?:^|,) *(?:\w+(?:::|\.))*(\w+) *(?=,|$)")
_OBJECT_OR_FUNCTION = re.compile(rb"[A-Za-z][\w<>:, ]* \w+ *\(([^()]*)\)")
# A constructor that converts, such as `Oven(const Stove& stove)`.
_CONVERTING = re.compile(rb"[;{}:>]\s*+(?:constexpr\s+)?(\w++) *\( *(?:const +)?(\w++)[ *&]*\w*\)")
# The owner, the name and the rest of `int Oven::heat(int degrees) {}`.
_FUNCTION = re.compile(
    rb"(?:[^=({]*?[ *&>])??(?:(\w+)(?:<[^()]*>)? *:: *(?:\w+::)*)?"
    rb"(~?\w+|operator\b *+(?:\(\)|[^(]{0,500}+)) *\((.*)"
)
# What can be an argument, and no parameter: 3, &oven, new Oven, make(...)
_ARGUMENT = re.compile(rb"(?:^|,) *(?:[\d&\-{\[]|new |\w+\((?! *\*))")
_EMITS_NOTHING_UNLESS_USED = re.compile(rb"\b(?:inline|static|constexpr|consteval)\b|INLINE|__inline")
_PLAIN = rb"(?:(?:std::)?\w+_t|char|short|int|long|float|double|bool|signed|unsigned|const|static|inline)\b"
# const int size = 3, which needs no code to run
_CONSTANT = re.compile(rb"(?=.*\bconst\b)(?:%s|[ *]){1,40}\w+[ \w\[\]]*=(?!.*(?:[\w>}] *\(|\+\+|--))" % _PLAIN)
# static inline Registry registry;
_INLINE_MEMBER = re.compile(
    rb"\b(?:static +inline|inline +static) +(?!const(?:expr)? +%s)[^(;{=]{0,1000}+[;{=]" % _PLAIN
)
# A macro before a declaration gives its type, or says how it is exported: API(int) heat();
_LEADING_MACRO = re.compile(rb"^([A-Z_][A-Z\d_]+) *\([^()]*\) +(?=[\w*])")
_PRAGMA_OPERATOR = re.compile(rb"_Pragma|__pragma(?! *\( *warning)")
_TYPE_PARAMETER = re.compile(rb"(?:class|typename)[ .]+\w+")
_USING = re.compile(rb"\b(?:using|namespace)\b")
# API int count
_EXPORTED_VARIABLE = re.compile(rb"[A-Z\d_]+ [^={]*")
# bool is_hot<Oven> = true
_SPECIALISED_VARIABLE = re.compile(rb"[^=]*\w *<[^=]*> *=")
# The standard library, and others, call these for the types that they are given.
_CUSTOMISING = re.compile(
    rb"swap|c?r?(begin|end)|get|hash_value|(to|from)_json|PrintTo|format_as|Absl\w+|make_error_\w+"
)


class FoundEffect(NamedTuple):
    """A side effect.

    `place` counts the lines of the text from 0. With a `word`, it depends on what the project defines that as.
    """

    kind: EffectKind
    place: int
    word: bytes = b""


class Effects(NamedTuple):
    """A file's side effects. `found` ends with the first that is certain. Using one of the `macros_with_effects` may
    have one. A function that is declared with one of the `constructor_macros` runs by itself.
    """

    found: list[FoundEffect]
    macros_with_effects: list[bytes]
    constructor_macros: list[bytes]


class _OwnTypes(NamedTuple):
    """The types that a file defines. No type of another file converts to one that is `closed`."""

    all: set[bytes]
    closed: set[bytes]
    has_every_owner: bool = False

    def without(self, names: list[bytes]) -> "_OwnTypes":
        return self._replace(all=self.all.difference(names), closed=self.closed.difference(names))


# A macro's body may be used in any file, so a member that it defines counts as that of the user's own type.
_IN_A_MACRO = _OwnTypes(set(), set(), has_every_owner=True)


def effects_in(text: bytes, own_types: set[bytes]) -> Effects:
    """Finds the side effects of a file's code. `text` has no comments, and a 0 or nothing for each string."""
    code = DIRECTIVE.sub(lambda directive: b"\n" * directive[0].count(b"\n"), text).replace(b"\\", b" ")
    own_types = own_types.intersection(_DEFINED_TYPE.findall(code))  # neither a macro nor a specialisation makes one
    foreign = (pair for pair in _CONVERTING.findall(code) if not re.match(_PLAIN, pair[1]))
    closed = own_types - {name for name, source in foreign if source not in own_types}
    directives = list(DIRECTIVE.finditer(text))
    found: dict[bytes, FoundEffect] = {}
    for effect in chain(_directives(text, directives, code), _declarations(code, _OwnTypes(own_types, closed))):
        found.setdefault(effect.word, effect)
        if not effect.word:
            break
    if b"static" in code and (member := _INLINE_MEMBER.search(code)):
        found.setdefault(b"", FoundEffect("object", code.count(b"\n", 0, member.start())))
    defines = (_MACRO.match(directive[2]) for directive in directives if directive[1] == b"define")
    bodies = [(macro[1], _JOINS.sub(b"", macro[3])) for macro in defines if macro and macro[3].strip()]
    return Effects(
        found=list(found.values()),
        macros_with_effects=[name for name, body in bodies if any(_declarations(_balanced(body), _IN_A_MACRO))],
        constructor_macros=[name for name, body in bodies if b"attribute" in body and _RUNS_ITSELF.search(body)],
    )


def _balanced(body: bytes) -> bytes:
    return body if body.count(b"{") == body.count(b"}") else body.rstrip(b" {}")


class _LineCounter:
    """Tells the line of each of some rising offsets, and goes over the text only once."""

    def __init__(self, text: bytes) -> None:
        self._text, self._offset, self._line = text, 0, 0

    def line_at(self, offset: int) -> int:
        self._line += self._text.count(b"\n", self._offset, offset)
        self._offset = offset
        return self._line


def _directives(text: bytes, directives: Iterable[re.Match[bytes]], code: bytes) -> Iterator[FoundEffect]:
    """The side effects of directives. `#pragma once` has none, nor has a pragma on warnings that is popped again."""
    lines, words = _LineCounter(text), cache(lambda: set(_WORD.findall(code)))
    defined: set[bytes] = set()
    tested = b""
    for directive in directives:
        keyword, rest = directive.groups()
        kind: EffectKind | None = None
        word = b""
        if keyword == b"pragma" and not _HARMLESS_PRAGMA.match(rest):
            kind = None if _ABOUT_WARNINGS.match(rest) and b"pop" in text else "pragma"
        elif keyword == b"undef" and (name := rest.strip()) not in defined:
            # A file may clear the way for a name of its own, against a system's macro.
            clears = not _FOR_LIBRARIES.fullmatch(name) and name in words()
            kind, word = "undef", name if clears else b""
        elif keyword == b"define" and (macro := _MACRO.match(rest)):
            name = macro[1]
            is_guard = not defined and name in tested and not _ENDS_AT_ONCE.match(text, directive.end())
            is_own = name.startswith(b"_") and (macro[2] or (is_guard and not name.endswith(_FEATURE_ENDINGS)))
            if (_FOR_LIBRARIES.fullmatch(name) and not is_own) or _RENAMES_A_MEMBER.fullmatch(rest):
                kind = "library macro"
            defined.add(name)
        tested = rest if keyword.startswith(b"if") else b""
        if kind:
            yield FoundEffect(kind, lines.line_at(directive.start()), word)


def _declarations(code: bytes, own_types: _OwnTypes) -> Iterator[FoundEffect]:
    if code.count(b"{") != code.count(b"}"):
        yield FoundEffect("unparsed", 0)
        return
    lines = _LineCounter(code)
    for start, statement in _statements(code):
        done = 0
        while (call := _MACRO_CALL.match(statement, done)) and call[3]:
            yield FoundEffect("macro call", lines.line_at(start + call.start(1)), call[1])
            done = call.end()
        rest = statement[done:].lstrip()
        if not rest:
            continue
        line = b" ".join(rest.split())
        kind = "unparsed" if len(line) > _LONGEST_STATEMENT else _effect_of(line, own_types)
        doubts = [(kind, b"")] if kind else list(_depending_on_words(line))
        if doubts:
            place = lines.line_at(start + len(statement) - len(rest))
            yield from (FoundEffect(kind, place, word) for kind, word in doubts)


def _depending_on_words(statement: bytes) -> Iterator[tuple[EffectKind, bytes]]:
    """What reads as a harmless declaration, but is none if a word in it is a macro or a value."""
    if call := _BARE_CALL.fullmatch(statement):
        yield "macro call", call[1]
    elif statement.endswith((b"){}", b") {}")):
        yield from (("object", word) for word in _WORD.findall(statement.partition(b"(")[0])[:-1] if word.isupper())
    elif (declared := _OBJECT_OR_FUNCTION.fullmatch(statement)) and not re.match(rb"extern|typedef|void", statement):
        yield from (("object", word) for word in _SOLE_WORDS.findall(declared[1]) if word != b"void")


def _statements(code: bytes) -> Iterator[tuple[int, bytes]]:
    """The statements outside any class or function, each with its offset. What braces hold is left out."""
    start, held, depth, done = 0, b"", 0, 0
    for brace in _BRACE.finditer(code + b"}"):
        if depth:
            depth += 1 if brace[0] == b"{" else -1
            done = brace.end()
            if not depth and (_ends_a_function(held, code, done) or held.count(b"{") > _MOST_BRACES_IN_A_STATEMENT):
                yield start, held
                start, held = done, b""
            continue
        *whole, rest = code[done : brace.start()].split(b";")
        for part in whole:
            yield start, held + part
            done += len(part) + 1
            start, held = done, b""
        held, done = held + rest, brace.end()
        scope = _OPENS_SCOPE.search(b" ".join(held[-_LONGEST_SCOPE_OPENING:].split())) if brace[0] == b"{" else None
        if scope:
            held = held[: max(held.rfind(b"namespace"), held.rfind(b"extern"))]
        if scope or brace[0] == b"}":
            yield start, held
            start, held = done, b""
        else:
            held, depth = held + b"{}", 1


def _ends_a_function(held: bytes, code: bytes, offset: int) -> bool:
    """Whether the closing brace before this offset is that of a function, whose head is `held`."""
    is_function = b"(" in held and b"=" not in _FROM_PARAMETERS_ON.sub(b"", _TEMPLATE.sub(b"", held))
    return is_function and not _GOES_ON.match(code, offset, offset + 200)


def _names_one_of(text: bytes, types: set[bytes]) -> bool:
    """Whether the text names one of the file's own types. What is only for such a type goes with the file, and cannot
    be missed.
    """
    return not types.isdisjoint(_WORD.findall(text))


def _effect_of(statement: bytes, own_types: _OwnTypes) -> EffectKind | None:
    """The side effect of one statement outside any class or function."""
    if attributes := _ATTRIBUTE.findall(statement):
        if any(map(_RUNS_ITSELF.search, attributes)):
            return "object"
        statement = _ATTRIBUTE.sub(b"auto ", statement).strip()
    bare, templates = _TEMPLATE.subn(b"", _LEADING_MACRO.sub(rb"\1 ", statement))
    if _PRAGMA_OPERATOR.search(bare):
        return "pragma"
    if templates:
        own_types = own_types.without(_template_parameters(statement))
    without_bases = _BASES.sub(b"", bare)
    if _SPECIAL.search(without_bases):
        return None if _names_one_of(without_bases, own_types.all) else "specialisation"
    return _effect_of_declaration(bare, own_types, is_template=bool(templates))


def _template_parameters(statement: bytes) -> list[bytes]:
    declarations = _TYPE_PARAMETER.findall(statement.partition(b">")[0])
    return _WORD.findall(b" ".join(declarations))


def _effect_of_declaration(bare: bytes, own_types: _OwnTypes, *, is_template: bool) -> EffectKind | None:
    """`bare` has no attributes, and no `template <...>` in front."""
    if bare in (b"", b"inline") or _NAMES_ONLY.search(bare) or _TYPE.fullmatch(bare.removeprefix(b"auto ")):
        return None
    if _USING.search(bare):
        return "using" if b"{" not in bare else "object"
    if function := _FUNCTION.fullmatch(bare):
        return _effect_of_function(function, own_types, is_template=is_template)
    if (bare.startswith(b"extern") and b"=" not in bare) or _EXPORTED_VARIABLE.fullmatch(bare):
        return None
    if is_template and _SPECIALISED_VARIABLE.match(bare):
        return "specialisation"
    return None if b"constexpr " in bare or _CONSTANT.match(bare) else "object"


def _effect_of_function(function: re.Match[bytes], own_types: _OwnTypes, *, is_template: bool) -> EffectKind | None:
    bare = function[0]
    owner, name, rest = function.groups()
    parameters = rest.partition(b")")[0]
    has_body = rest.endswith(b"{}")
    is_inline = is_template or bool(_EMITS_NOTHING_UNLESS_USED.search(bare))
    if not has_body and (bare.startswith(b"static ") or _ARGUMENT.search(parameters)):
        # It may be an object with the arguments of its constructor.
        return None if b"inline" in bare and not _ARGUMENT.search(rest) else "object"
    if owner:
        is_own_member = own_types.has_every_owner or owner in own_types.all
        return None if is_inline and is_own_member else "definition"
    is_deduction_guide = b"->" in rest and bare.startswith(name)
    if name.startswith(b"operator") or _CUSTOMISING.fullmatch(name) or is_deduction_guide:
        operands = parameters.split(b",")
        if name.rstrip().endswith((b"<<", b">>")):
            operands = operands[-1:]  # not the stream
        return None if all(_names_one_of(operand, own_types.closed) for operand in operands) else "overload"
    return "definition" if has_body and not is_inline else None
