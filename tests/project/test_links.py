"""Every link in the docs lands, and every page can be found."""

import re

import pytest

from tests.support.cli import REPOSITORY

MANUAL = sorted(REPOSITORY.glob("docs/*.md"))
PAGES = [REPOSITORY / "README.md", REPOSITORY / "CHANGELOG.md", REPOSITORY / "input/README.md", *MANUAL]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def links(page):
    for target in re.findall(r"\]\(([^)]+)\)", re.sub(r"`[^`]*`", "", prose(page))):
        if "://" not in target:
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(REPOSITORY).as_posix())
def test_every_link_has_one_target(page):
    for target, anchor in links(page):
        assert target.is_file()
        assert not anchor or anchors(target).count(anchor) == 1, f"{target.name}#{anchor}"


def test_the_readme_lists_every_page():
    assert set(MANUAL) <= {target for target, _ in links(REPOSITORY / "README.md")}


def test_the_code_names_only_pages_that_exist():
    for folder in ("generator", "benchmarks"):
        for module in (REPOSITORY / folder).rglob("*.py"):
            for page in re.findall(r"docs/[\w-]+\.md", module.read_text(encoding="utf-8")):
                assert REPOSITORY / page in MANUAL, module
