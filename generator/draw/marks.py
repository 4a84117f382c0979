"""A box with no arrow out says that nothing lies beyond it. Where that would be false, it gets a mark."""

from collections.abc import Collection, Container

from generator.analyse.indexed import Traversal, bit_set

DOUBT = " ?"


def mark(traversal: Traversal, nodes: Collection[int], left_out: int, heads: Container[int] = ()) -> str:
    """For the files of one name or box, whose arrows lead to `heads`. +N counts those `left_out` that they reach.

    A box whose arrows lead on to all of them leaves the count to the boxes there.
    """
    reach = traversal.reach
    if left_out and any(reach[to] & left_out for node in nodes for to in traversal.essential[node] if to not in heads):
        return f" +{(traversal.reach_of(nodes) & left_out).bit_count():,}"
    return DOUBT if not heads and traversal.open_ended & bit_set(nodes) else ""


def end_mark(traversal: Traversal, nodes: Collection[int], shown: int) -> str:
    """For a box with no arrow out, in a picture that draws only some of the includes among the files `shown`."""
    has_more = traversal.reach_of(nodes) & ~shown
    return mark(traversal, nodes, ~shown if has_more else ~bit_set(nodes))
