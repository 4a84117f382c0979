"""The [components] table of includemap.toml: boxes of the architecture that are no single directory."""

from typing import Any, NamedTuple

from generator.settings.values import texts


class Component(NamedTuple):
    name: str
    patterns: tuple[str, ...]


def read_components(table: Any) -> tuple[Component, ...]:
    if not isinstance(table, dict):
        raise ValueError('write components as a [components] table, such as net = ["include/net/**", "lib/net/**"]')
    return tuple(Component(name, texts(patterns, f'the component "{name}"')) for name, patterns in table.items())
