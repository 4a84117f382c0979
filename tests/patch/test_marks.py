import base64
import json
import zlib

import pytest

from generator.doxygen.marks import Mark, unpatch, wrap
from generator.problems import Unreadable

FIELDS = {"original": "<img \xe9>", "linked": ["a.html"], "direction": "includes", "pruned": False}


def page_with(text, number=1):
    payload = base64.b64encode(zlib.compress(text.encode()))
    return b"a<!--includemap %d %s-->ours<!--/includemap-->z" % (number, payload)


def test_a_mark_gives_back_its_bytes():
    assert unpatch(page_with(json.dumps(FIELDS))).page == b"a<img \xe9>z"
    mark = Mark(bytes(range(256)).decode("latin-1"), ("é.html",), "includes", pruned=True, boxes=3)
    assert unpatch(wrap(b"added") + wrap(b"ours", mark)) == (bytes(range(256)), [mark])


@pytest.mark.parametrize(
    "wrong", [{"linked": "a.html"}, {"linked": [1]}, {"pruned": "no"}, {"direction": None}, {"original": "\u0100"}]
)
def test_a_field_of_the_wrong_kind_is_damage(wrong):
    with pytest.raises(Unreadable, match="damaged"):
        unpatch(page_with(json.dumps(FIELDS | wrong)))


@pytest.mark.parametrize("page", [page_with("{"), page_with("[]"), page_with(json.dumps(FIELDS))[:-10]])
def test_a_broken_mark_is_damage(page):
    with pytest.raises(Unreadable, match="damaged"):
        unpatch(page)


def test_a_later_format_is_refused():
    with pytest.raises(Unreadable, match="newer includemap"):
        unpatch(page_with(json.dumps(FIELDS), number=3))
