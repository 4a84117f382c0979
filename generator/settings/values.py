"""Checks that several parts of the settings share. Each raises ValueError with a sentence for the user."""

import re
from typing import Any
from urllib.parse import urlsplit

from generator.problems import did_you_mean

_MACRO = re.compile(r"[A-Za-z_]\w*(\([\w, .]*\))?(=.*)?")


def text(value: Any, key: str) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{key} must be a string")
    if "\0" in value:
        raise ValueError(f"{key} holds a NUL character")
    return value


def texts(value: Any, key: str) -> tuple[str, ...]:
    found = [value] if isinstance(value, str) else value
    if not isinstance(found, list) or not all(isinstance(entry, str) for entry in found):
        raise ValueError(f"{key} must be a string or a list of strings")
    return tuple(text(entry, key) for entry in found)


def macros(definitions: tuple[str, ...], key: str) -> tuple[str, ...]:
    for definition in definitions:
        if not _MACRO.fullmatch(definition):
            raise ValueError(f'{key} has "{definition}", which is not NAME or NAME=VALUE')
    return definitions


def url(value: str, key: str) -> str:
    try:
        parts = urlsplit(value)
        _ = parts.port
    except ValueError as error:
        raise ValueError(f"{key} is not a valid address: {error}") from error
    if key == "site_url" and not (parts.scheme in ("http", "https") and parts.hostname):
        raise ValueError("site_url must start with http:// or https://, and name a host")
    if parts.scheme not in ("", "http", "https", "file"):
        raise ValueError(f"{key} must be a web address or a relative path")
    return value if key == "source_url" and "{path}" in value else value.rstrip("/") + "/"


def check_keys(data: dict[str, Any], known: list[str], where: str) -> None:
    for key in data:
        if key not in known:
            hint = did_you_mean(key, known) or f" The keys are {', '.join(known)}."
            raise ValueError(f'unknown key "{key}"{where}.{hint}')
