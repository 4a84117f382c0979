"""The lines that give a build a precompiled header, for CMake and for Meson."""

from typing import NamedTuple

from generator.model.graph import BuildTarget, Precompile

_UNKNOWN_TARGET = BuildTarget("YOUR_TARGET", mixes_languages=True)
_CMAKE_LANGUAGES = {"c": "C", "c++": "CXX"}


class MesonLines(NamedTuple):
    """Meson takes a header of the project's own: its path, its lines, and the argument that names it."""

    path: str
    header: list[str]
    argument: str


def cmake_lines(precompile: Precompile) -> list[str]:
    targets = precompile.targets or (_UNKNOWN_TARGET,)
    lines = []
    for target in targets:
        if target.shares:
            lines.append(f"target_precompile_headers({target.name} REUSE_FROM {targets[0].name})")
        else:
            lines += _cmake_list(precompile, target)
    return lines


def _cmake_list(precompile: Precompile, target: BuildTarget) -> list[str]:
    headers = list(precompile.headers)
    if target.mixes_languages:
        language = _CMAKE_LANGUAGES[precompile.language]
        headers = [f'"$<$<COMPILE_LANGUAGE:{language}>:{header[:-1]}$<ANGLE-R>>"' for header in headers]
    return [f"target_precompile_headers({target.name} PRIVATE", *(f"  {header}" for header in headers), ")"]


def meson_lines(precompile: Precompile, number: int) -> MesonLines:
    """`number` counts the suggestions from 1, so that no two headers get the same name."""
    stem = "pch/pch" if number == 1 else f"pch/pch{number}"
    path, key = (f"{stem}.h", "c_pch") if precompile.language == "c" else (f"{stem}.hpp", "cpp_pch")
    return MesonLines(path, [f"#include {header}" for header in precompile.headers], f"{key}: '{path}'")
