"""The [[rules]] tables of includemap.toml."""

from dataclasses import dataclass
from typing import Any

from generator.problems import plural
from generator.settings.values import check_keys, texts

_CEILINGS = ("max_includes_all", "max_lines_all")


@dataclass(frozen=True)
class Rule:
    name: str
    sources: tuple[str, ...] = ()
    must_not_reach: tuple[str, ...] = ()
    layers: tuple[tuple[str, ...], ...] = ()
    no_cycles: bool = False
    max_includes_all: int | None = None
    max_lines_all: int | None = None
    allow_unmatched: bool = False

    @property
    def ceiling(self) -> int | None:
        return self.max_includes_all if self.max_lines_all is None else self.max_lines_all

    @property
    def patterns(self) -> list[str]:
        return [*self.sources, *self.must_not_reach, *(pattern for layer in self.layers for pattern in layer)]

    def __str__(self) -> str:
        sources = ", ".join(self.sources) or "every file"
        if self.layers:
            return "no layer reaches one above it: " + " > ".join(", ".join(layer) for layer in self.layers)
        if self.no_cycles:
            return f"no cycle through {sources}" if self.sources else "no cycles"
        if self.ceiling is not None:
            return f"{sources} pulls in at most {self.amount(self.ceiling)}"
        return f"{sources} must not reach {', '.join(self.must_not_reach)}"

    def amount(self, count: int) -> str:
        """In the unit of the ceiling."""
        return plural(count, "file" if self.max_lines_all is None else "line")


def read_rules(entries: Any) -> tuple[Rule, ...]:
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise ValueError("write each rule as a [[rules]] table")
    rules = tuple(map(_rule, entries))
    names = [rule.name for rule in rules]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f'two rules are called "{repeated[0]}"')
    return rules


def _rule(entry: dict[str, Any]) -> Rule:
    kinds = ["must_not_reach", "layers", "no_cycles", *_CEILINGS]
    name = entry.get("name")
    check_keys(entry, ["name", "from", "allow_unmatched", *kinds], f' in the rule "{name}"' if name else " in a rule")
    if not isinstance(name, str) or not name:
        raise ValueError("every rule needs a name")
    if sum(kind in entry for kind in kinds) != 1:
        raise ValueError(f'the rule "{name}" needs exactly one of {", ".join(kinds)}')
    layers = entry.get("layers", [])
    if "layers" in entry and (not isinstance(layers, list) or len(layers) < 2 or "from" in entry):
        raise ValueError(f'the rule "{name}" needs a list of two or more layers, top first, and no "from"')
    for key in _CEILINGS:
        if key in entry and (type(entry[key]) is not int or entry[key] < 0):
            raise ValueError(f'{key} in the rule "{name}" must be a whole number')
    if not isinstance(entry.get("allow_unmatched", False), bool):
        raise ValueError(f'allow_unmatched in the rule "{name}" must be true or false')
    if entry.get("no_cycles", True) is not True:
        raise ValueError(f'no_cycles in the rule "{name}" can only be true')
    if any(not entry[key] for key in ("from", "must_not_reach") if key in entry) or not all(layers):
        raise ValueError(f'the rule "{name}" has an empty list of patterns')
    return Rule(
        name=name,
        sources=texts(entry.get("from", []), "from"),
        must_not_reach=texts(entry.get("must_not_reach", []), "must_not_reach"),
        layers=tuple(texts(layer, "each layer") for layer in layers),
        no_cycles="no_cycles" in entry,
        max_includes_all=entry.get("max_includes_all"),
        max_lines_all=entry.get("max_lines_all"),
        allow_unmatched=entry.get("allow_unmatched", False),
    )
