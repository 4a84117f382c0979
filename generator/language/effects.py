"""Finds what a header does to code that never names it.

One rule: each declaration and directive must have a form that is known to take effect only by being named.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from generator.model.graph import EffectKind

_DIRECTIVE = re.compile(rb"^ *# *(\w+) *((?:\\ *\n|[^\n])*)", re.MULTILINE)
_MACRO = re.compile(rb"(\w+)(\([^()]*\))?(.*)", re.DOTALL)
_QUIET_PRAGMA = re.compile(rb"once|mark|(end)?region|message|warning|(GCC|clang) +(diagnostic|system_header)")
_FOR_LIBRARIES = re.compile(
    rb"_[_A-Z]\w*|N?DEBUG|UNICODE|STRICT|WINVER|NO[A-Z]+|\w*_LEAN\w*|FD_SETSIZE|\w*_(IMPLEMENTATION|MAIN)|"
    rb"(BOOST|EIGEN|FMT|GL|GLM|GTEST|OPENSSL|QT|SPDLOG|ASIO|CATCH|DOCTEST|PY|SDL)_\w+|"
    rb"new|delete|assert|(m|c|re)alloc|free|min|max"
)
_WORD = re.compile(rb"\w+")
_DEFINED_TYPE = re.compile(rb"(?:class|struct|enum)\s[\w\s]*?(\w+)\s*(?:final\s*)?(?::[^:]|\{)")
_BRACE = re.compile(rb"[{}]")
_OPENS_SCOPE = re.compile(rb"(?:\bnamespace +\w[\w :]*|\bextern *0?) *$")
_ATTRIBUTE = re.compile(
    rb"\[\[.*?\]\]|\b(?:__attribute__|__declspec|alignas|decltype) *\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
)
_RUNS_ITSELF = re.compile(rb"\b_*(constructor|destructor|used|section|init_priority)_*\b")
_MACRO_CALL = re.compile(rb"\s*([A-Z_][A-Z\d_]+)\b *(\((?:[^()]|\([^()]*\))*\))?( *(?:\n|\Z|\{\}))?")
_TEMPLATE = re.compile(rb"template *<(?:[^<>]|<(?:[^<>]|<[^<>]*>)*>)+> *")
_SPECIAL = re.compile(rb"\btemplate\b *(?:< *>|(?! *<))|^(?:class|struct|union) [\w :]*\w *<")
_BASES = re.compile(rb"(?<!:):(?!:).*")
_NAMES_ONLY = re.compile(rb"typedef\b|\btypedef |^using \w+ *=|^(?:static_assert|_Static_assert|concept)\b")
_TYPE = re.compile(rb"(?:[A-Z\d_]+ )*(?:(?:class|struct|union|enum)\b.*\{\}|(?:class|struct|union|enum) [\w :]+)")
_FUNCTION = re.compile(rb"(?:[^=({]*?[ *&>])??(?:(\w+)(?:<[^()]*>)? *:: *)?(~?\w+|operator\b *(?:\(\)|[^(]*)) *\((.*)")
_ARGUMENT = re.compile(rb"(?:^|,) *(?:[\d&\-{\[]|new |\w+\((?! *\*))")
_STAYS_QUIET = re.compile(rb"\b(?:inline|static|constexpr|consteval)\b|INLINE|__inline")
_PLAIN = rb"(?:(?:std::)?\w+_t|char|short|int|long|float|double|bool|signed|unsigned|const|static|inline)\b"
_CONSTANT = re.compile(rb"(?=.*\bconst\b)(?:%s|[ *])+\w+[ \w\[\]]*=(?!.*(?:[\w>] *\(|\+\+|--))" % _PLAIN)
_INLINE_MEMBER = re.compile(rb"\b(?:static +inline|inline +static) +(?!const(?:expr)? +%s)[^(;{=]*[;{=]" % _PLAIN)
# The standard library, and others, call these for the types that they are given.
_CUSTOMISING = re.compile(
    rb"swap|c?r?(begin|end)|get|hash_value|(to|from)_json|PrintTo|format_as|Absl\w+|make_error_\w+"
)


class Found(NamedTuple):
    """`place` counts the lines of the text from 0. With a `macro`, there is an effect only if that macro has one."""

    kind: EffectKind
    place: int
    macro: bytes = b""


class Effects(NamedTuple):
    """`found` ends with the first that is certain. `loud_macros` are those defined here whose use may have one."""

    found: list[Found]
    loud_macros: list[bytes]


def effects_in(text: bytes, own_types: set[bytes]) -> Effects:
    """`text` has no comments, and a 0 or nothing for each string."""
    directives, loud = [], []
    defined: set[bytes] = set()
    tested = b""
    for directive in _DIRECTIVE.finditer(text):
        keyword, rest = directive.groups()
        kind: EffectKind | None = None
        if keyword == b"pragma" and not _QUIET_PRAGMA.match(rest):
            kind = "pragma"
        elif keyword == b"undef" and rest.strip() not in defined:
            kind = "undef"
        elif keyword == b"define" and (macro := _MACRO.match(rest)):
            is_guard = not defined and macro[1] in tested and not macro[1].endswith((b"_SOURCE", b"DEBUG", b"_BITS"))
            is_tested = _FOR_LIBRARIES.fullmatch(macro[1]) and not (macro[2] and macro[1].startswith(b"_"))
            kind = "library macro" if is_tested and not (is_guard and macro[1].startswith(b"_")) else None
            defined.add(macro[1])
            body = re.sub(rb"\\ *\n| *## *", b"", macro[3])
            if any(_declarations(body.rstrip(b" {}") if body.count(b"{") != body.count(b"}") else body, None)):
                loud.append(macro[1])
        tested = rest if keyword.startswith(b"if") else b""
        if kind:
            directives.append(Found(kind, text.count(b"\n", 0, directive.start())))
    found = directives[:1]
    code = _DIRECTIVE.sub(lambda directive: b"\n" * directive[0].count(b"\n"), text).replace(b"\\", b" ")
    # Neither a macro nor a specialisation makes a type.
    own_types = own_types.intersection(_DEFINED_TYPE.findall(code))
    for effect in () if found else _declarations(code, own_types):
        found.append(effect)
        if not effect.macro:
            break
    if member := _INLINE_MEMBER.search(code):
        found.append(Found("object", code.count(b"\n", 0, member.start())))
    return Effects(found, loud)


def _declarations(code: bytes, own_types: set[bytes] | None) -> Iterator[Found]:
    if code.count(b"{") != code.count(b"}"):
        yield Found("unparsed", 0)
        return
    for start, statement in _statements(code):
        while (call := _MACRO_CALL.match(statement)) and call[3]:
            yield Found("macro call", code.count(b"\n", 0, start + call.start(1)), call[1])
            start, statement = start + call.end(), statement[call.end() :]
        if kind := _effect_of(b" ".join(statement.split()), own_types):
            yield Found(kind, code.count(b"\n", 0, start + len(statement) - len(statement.lstrip())))


def _statements(code: bytes) -> Iterator[tuple[int, bytes]]:
    """Those outside any class or function, each with its offset. What braces hold is left out."""
    start, held, depth, done = 0, b"", 0, 0
    for brace in _BRACE.finditer(code + b"}"):
        if depth:
            depth += 1 if brace[0] == b"{" else -1
            done = brace.end()
            is_function = b"(" in held and b"=" not in held.partition(b"(")[0].replace(b"operator=", b"")
            if not depth and is_function and not re.match(rb"\s*[;,{)]|\s*\w+ *[;,]", code[done : done + 200]):
                yield start, held
                start, held = done, b""
            continue
        *whole, rest = code[done : brace.start()].split(b";")
        for part in whole:
            yield start, held + part
            done += len(part) + 1
            start, held = done, b""
        held, done = held + rest, brace.end()
        scope = _OPENS_SCOPE.search(b" ".join(held.split())) if brace[0] == b"{" else None
        if scope or brace[0] == b"}":
            yield start, held[: max(held.rfind(b"namespace"), held.rfind(b"extern"))] if scope else held
            start, held = done, b""
        else:
            held, depth = held + b"{}", 1


def _is_for_own_type(text: bytes, own_types: set[bytes] | None) -> bool:
    """Without the file there is no such type, so what is only for that type cannot be missed."""
    return own_types is not None and not own_types.isdisjoint(_WORD.findall(text))


def _effect_of(statement: bytes, own_types: set[bytes] | None) -> EffectKind | None:
    if any(_RUNS_ITSELF.search(attribute) for attribute in _ATTRIBUTE.findall(statement)):
        return "object"
    statement = _ATTRIBUTE.sub(b"auto ", statement).strip()
    # A macro before a declaration gives its type, or says how it is exported.
    bare, templates = _TEMPLATE.subn(b"", re.sub(rb"^([A-Z_][A-Z\d_]+) *\([^()]*\) +(?=[\w*])", rb"\1 ", statement))
    if b"_Pragma" in bare or b"__pragma" in bare:
        return "pragma"
    if _SPECIAL.search(_BASES.sub(b"", bare)):
        return None if _is_for_own_type(_BASES.sub(b"", bare), own_types) else "specialisation"
    if bare in (b"", b"inline") or _NAMES_ONLY.search(bare) or _TYPE.fullmatch(bare.removeprefix(b"auto ")):
        return None
    if re.search(rb"\b(?:using|namespace)\b", bare):
        return "using" if b"{" not in bare else "object"
    if function := _FUNCTION.fullmatch(bare):
        owner, name, rest = function.groups()
        has_body, is_quiet = rest.endswith(b"{}"), bool(templates or _STAYS_QUIET.search(bare))
        if not has_body and (bare.startswith(b"static ") or _ARGUMENT.search(rest.partition(b")")[0])):
            return None if b"inline" in bare and not _ARGUMENT.search(rest) else "object"
        if owner:
            return None if is_quiet and (own_types is None or owner in own_types) else "definition"
        if name.startswith(b"operator") or _CUSTOMISING.fullmatch(name) or (b"->" in rest and bare.startswith(name)):
            parameters = (one for one in rest.partition(b")")[0].split(b",") if b"stream" not in one)
            return None if all(_is_for_own_type(one, own_types) for one in parameters) else "overload"
        return "definition" if has_body and not is_quiet else None
    if (bare.startswith(b"extern") and b"=" not in bare) or re.fullmatch(rb"[A-Z\d_]+ [^={]*", bare):
        return None
    if templates and re.match(rb"[^=]*\w *<[^=]*> *=", bare):
        return "specialisation"
    return None if b"constexpr " in bare or _CONSTANT.match(bare) else "object"
