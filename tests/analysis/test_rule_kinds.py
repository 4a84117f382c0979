"""A kind of rule is one class, which cannot be half added."""

import inspect

import pytest

from generator.analysis import rules

METHODS = ["__str__", "scope", "violations", "culprits", "explain"]
TABLE = {"name": "new", "novel": True}


@pytest.fixture(autouse=True)
def _own_kinds(monkeypatch):
    monkeypatch.setattr(rules, "KINDS", dict(rules.KINDS))


def add_kind(methods):
    borrowed = {name: getattr(rules.NoCycles, name) for name in methods}
    return type("Novel", (rules.Rule,), {"key": "novel", **borrowed})


def test_a_class_with_a_key_and_every_method_is_read_from_a_table():
    kind = add_kind(METHODS)
    (rule,) = rules.read_rules([TABLE])
    assert isinstance(rule, kind)


@pytest.mark.parametrize("missing", METHODS)
def test_a_kind_that_lacks_a_method_cannot_be_made(missing):
    add_kind(name for name in METHODS if name != missing)
    with pytest.raises(TypeError, match=missing):
        rules.read_rules([TABLE])


def test_every_kind_that_we_ship_is_whole():
    assert [key for key, kind in rules.KINDS.items() if inspect.isabstract(kind)] == []
