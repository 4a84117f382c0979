"""Foresees a site that is too large to publish, before its pages are drawn."""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

from generator.analysis.indexed import IndexedGraph
from generator.analysis.own_code import origins
from generator.model.paths import shared_start
from generator.output.incremental import Task
from generator.problems import Notice

PAGES_LIMIT = 10**9
# With fewer files than this, no site has come near the limit.
_FEWEST_FILES = 5_000
_SAMPLE = 120
# The files' pages are about two thirds of a large site. The rest is directories, tables and data.
_SHARE_OF_FILE_PAGES = 0.65
_MOST_PATTERNS = 6


def foreseen_size(file_tasks: Sequence[Task], render: Callable[..., Mapping[str, bytes]]) -> int:
    """The site's size in bytes, estimated from an even sample of the files' pages. 0 for a project that is too small to
    matter.
    """
    if len(file_tasks) < _FEWEST_FILES:
        return 0
    sample = file_tasks[:: max(1, len(file_tasks) // _SAMPLE)]
    pages = (render(task.make(*task.arguments)) for task in sample)
    sample_size = sum(len(content) for page in pages for content in page.values())
    return round(sample_size * len(file_tasks) / len(sample) / _SHARE_OF_FILE_PAGES)


def too_large(indexed: IndexedGraph, size: int) -> Notice:
    folders = _folders_to_exclude(indexed, share=1 - 0.8 * PAGES_LIMIT / size)
    patterns = [f"/{GitIgnoreBasicPattern.escape(folder)}/" for folder in folders]
    cure = f"exclude = {json.dumps(patterns, ensure_ascii=False)}" if patterns else "`exclude`"
    trouble = f"the site will take about {size / 1e9:.1f} GB, and GitHub Pages allows 1 GB."
    return Notice("site too large", "", f"{trouble} In includemap.toml, {cure} trims it.")


def _folders_to_exclude(indexed: IndexedGraph, share: float) -> list[str]:
    """Some folders that hold this share of the files: tests and vendored code first, then the largest."""
    folders = {node: (indexed.files[node].directory or "").split("/") for node in indexed.project}
    depth = len(shared_start(folders.values())) + 1
    top_of = {node: "/".join(names[:depth]) for node, names in folders.items() if len(names) >= depth and names[-1]}
    sizes = Counter(top_of.values())
    with_own_code = {top_of[node] for node in origins(indexed).own if node in top_of}
    wanted = share * len(indexed.project)
    # A folder with under a twentieth of what has to go is not worth its pattern.
    worthwhile = [folder for folder in sizes if 20 * sizes[folder] >= wanted] or list(sizes)
    chosen: list[str] = []
    for folder in sorted(worthwhile, key=lambda folder: (folder in with_own_code, -sizes[folder], folder)):
        if wanted > 0 and len(chosen) < _MOST_PATTERNS:
            chosen.append(folder)
            wanted -= sizes[folder]
    return chosen
