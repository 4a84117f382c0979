import random
from fnmatch import fnmatchcase

import pytest

from generator.analysis.name_groups import name_groups
from tests.support.flat_projects import random_flat_project

UNRELATED = ["clock", "ctx", "dealer", "err", "fq", "mailbox", "msg", "own", "pipe", "reaper"]


def groups_of(stems, says_nothing=(), most=10):
    """Among enough other names that no word is in half of them."""
    return dict(name_groups(dict.fromkeys([*stems, *UNRELATED], 1), says_nothing, most))


@pytest.mark.parametrize(
    ("pattern", "stems"),
    [
        ("tcp_*", ["tcp_address", "tcp_connecter", "tcp_listener"]),
        ("tcp*", ["tcp", "tcp_address", "tcp_listener"]),
        ("git-*", ["git-add", "git-log", "git-rm"]),
        ("*_engine", ["raw_engine", "udp_engine", "ws_engine"]),
        ("*_engine*", ["raw_engine", "stream_engine_base", "ws_engine"]),
        ("*Meter", ["CPUMeter", "Meter", "SwapMeter"]),
    ],
)
def test_a_group_is_named_for_the_word_that_its_files_share(pattern, stems):
    assert groups_of(stems) == {pattern: stems}


@pytest.mark.parametrize(
    "stems",
    [
        pytest.param(["tcp_address", "tcp_listener"], id="only two"),
        pytest.param(["poll", "pollen", "polling"], id="letters but no word"),
        pytest.param(["read_1", "seek_1", "write_1"], id="a number"),
        pytest.param(["io_base", "socket_base", "timer_base"], id="a qualifier"),
    ],
)
def test_what_makes_no_group(stems):
    assert groups_of(stems) == {}


def test_the_name_of_the_project_counts_only_with_the_next_word():
    tcp = ["uv_tcp_bind", "uv_tcp_close", "uv_tcp_open"]
    assert groups_of([*tcp, "uv_loop"], says_nothing=["UV"]) == {"uv_tcp_*": tcp}


def test_a_word_that_most_files_share_counts_only_with_the_next():
    http = ["ngx_http_core", "ngx_http_parse", "ngx_http_request"]
    others = [f"ngx_{name}" for name in UNRELATED]
    assert groups_of([*http, *others]) == {"ngx_http_*": http}


def test_a_name_of_two_families_joins_the_larger_and_on_a_tie_goes_by_its_last_word():
    stems = ["raw_engine", "udp_engine", "ws_address", "ws_decoder", "ws_engine"]
    assert list(groups_of(stems)) == ["*_engine"]
    assert list(groups_of([*stems, "ws_listener"])) == ["ws_*"]


def test_the_largest_groups_are_kept():
    stems = ["io_a", "io_b", "io_c", "ws_d", "ws_e", "ws_f", "ws_g"]
    assert list(groups_of(stems)) == ["ws_*", "io_*"]
    assert list(groups_of(stems, most=1)) == ["ws_*"]


@pytest.mark.parametrize("seed", range(20))
def test_groups_fit_their_patterns_share_no_name_and_ignore_the_order(seed):
    _, own = random_flat_project(seed)
    stems = sorted({path.rpartition("/")[2].partition(".")[0] for path in own})
    groups = name_groups(dict.fromkeys(stems, 1), [], most=12)

    grouped = [stem for group in groups for stem in group.stems]
    assert 0 < len(grouped) == len(set(grouped))
    assert len({group.pattern for group in groups}) == len(groups)
    for group in groups:
        assert all(fnmatchcase(stem, group.pattern) for stem in group.stems)

    random.Random(seed).shuffle(stems)
    assert name_groups(dict.fromkeys(stems, 1), [], most=12) == groups
