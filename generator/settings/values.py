"""Checks that several parts of the settings share. Each raises ValueError with a sentence for the user."""

from typing import Any

from generator.problems import did_you_mean


def texts(value: Any, key: str) -> tuple[str, ...]:
    found = [value] if isinstance(value, str) else value
    if not isinstance(found, list) or not all(isinstance(text, str) for text in found):
        raise ValueError(f"{key} must be a string or a list of strings")
    return tuple(found)


def check_keys(data: dict[str, Any], known: list[str], where: str) -> None:
    for key in data:
        if key not in known:
            hint = did_you_mean(key, known) or f" The keys are {', '.join(known)}."
            raise ValueError(f'unknown key "{key}"{where}.{hint}')
