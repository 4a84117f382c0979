"""The lines that give a build a precompiled header, for CMake and for Meson."""

from typing import NamedTuple

from generator.model.graph import Precompile, Target

_UNKNOWN_TARGET = Target("YOUR_TARGET", mixes_languages=True)
_CMAKE_LANGUAGES = {"c": "C", "c++": "CXX"}


class MesonLines(NamedTuple):
    """Meson takes a header of the project's own: its path, its lines, and the argument that names it."""

    path: str
    header: list[str]
    argument: str


def cmake_lines(precompile: Precompile) -> list[str]:
    """Further targets have the same flags, so they share the first one's header."""
    first, *others = precompile.targets or [_UNKNOWN_TARGET]
    headers = list(precompile.headers)
    if first.mixes_languages:
        language = _CMAKE_LANGUAGES[precompile.language]
        headers = [f'"$<$<COMPILE_LANGUAGE:{language}>:{header[:-1]}$<ANGLE-R>>"' for header in headers]
    lines = [f"target_precompile_headers({first.name} PRIVATE", *(f"  {header}" for header in headers), ")"]
    # A target with another language too would look in vain for that language's header.
    sharing = (target for target in others if not target.mixes_languages)
    return lines + [f"target_precompile_headers({target.name} REUSE_FROM {first.name})" for target in sharing]


def meson_lines(precompile: Precompile) -> MesonLines:
    path, key = ("pch/pch.h", "c_pch") if precompile.language == "c" else ("pch/pch.hpp", "cpp_pch")
    return MesonLines(path, [f"#include {header}" for header in precompile.headers], f"{key}: '{path}'")
