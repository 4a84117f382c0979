"""Every count equals the set that it opens or stands over. COUNTED_PROJECTS=40 tries more projects."""

import os
import random
import re
from collections import Counter

from tests.browser.built_site import BuiltSite, count_in, numbers_in, target_of, with_class
from tests.browser.counted_project import Links, Project
from tests.support.cli import build

COUNTED_PROJECTS = int(os.environ.get("COUNTED_PROJECTS", "4"))
PAGES_CLICKED = 6
MARKS_CLICKED = 3
DIRECTIONS = ("includes", "included-by")
COMPONENTS = '[components]\nengines = ["**/*engine*", "tools/use1*"]'

# One call for all the controls of a picture, because there are hundreds in all.
OPEN_EACH_IN_WALK = """async (controls, most) => {
  const opened = [];
  for (const control of controls.slice(0, most ?? controls.length)) {
    const entered = new Promise((resolve) => document.addEventListener("focusin", resolve, { once: true }));
    document.activeElement.blur();
    control.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
    await entered;
    const column = document.querySelector(".walk-column:last-child");
    const more = column.querySelector(".more");
    while (!more.hidden) more.click();
    opened.push({
      page: column.querySelector("header a").href,
      paths: [...column.querySelectorAll(".step")].map((row) => row.title.split("\\n")[0]),
      groups: [...column.querySelectorAll(".walk-group")].map((group) => ({
        heading: group.querySelector("b").textContent,
        rows: group.nextElementSibling.children.length,
      })),
    });
  }
  return opened;
}"""
OPEN_EACH_NOTE = """async (arrows) => {
  const opened = [];
  for (const arrow of arrows) {
    arrow.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
    while (!arrow.matches(".im-chosen")) await new Promise((resolve) => setTimeout(resolve));
    const note = arrow.closest("figure").querySelector(".im-note");
    const cited = (row) => ({ includer: row.textContent.split(":")[0], page: row.querySelector("code a").href });
    opened.push({
      title: arrow.querySelector("title").textContent,
      heading: note.querySelector("b")?.textContent,
      rows: [...note.querySelectorAll("li")].map(cited),
    });
  }
  return opened;
}"""


def assert_counts(count, found, expected=None):
    """`found` has `count` things, none of them twice, and they are the `expected` ones if those are known."""
    assert len(found) == len(set(found)) == count
    if expected is not None:
        assert set(found) == set(expected)


def below(heading):
    """The elements between a heading and the next."""
    elements = []
    for sibling in heading.itersiblings():
        if sibling.tag == heading.tag:
            break
        elements.append(sibling)
    return elements


class Checker:
    """`seen` tallies the kinds of count that were checked, so that none can drop out of the test unnoticed."""

    def __init__(self, project, site, page, seen):
        self.project = project
        self.site = site
        self.page = page
        self.seen = seen
        self.followed = {direction: Links(project.followed, direction) for direction in DIRECTIONS}
        self.possible = {direction: Links(project.possible, direction) for direction in DIRECTIONS}

    def check_file_page(self, url):
        document, file = self.site.open(url), self.site.file_at[url]
        self.check_totals(document, file)
        for direction in DIRECTIONS:
            for section in document.xpath(f'//section[@id="{direction}-list"]'):
                self.check_lists(section, file, direction)
            for figure in document.xpath(f'//section[@id="{direction}"]/figure'):
                self.check_file_picture(figure, file, direction)
        for group in with_class(document, "group"):
            assert count_in(group.find("p/small")) == len(group.find("ul"))

    def check_lists(self, section, file, direction):
        followed, possible = self.followed[direction], self.possible[direction]
        reach = followed.reach([file])
        direct = followed.next[file] | followed.external[file]
        externals = {external for other in reach for external in followed.external[other]}
        expected = {
            "Directly": direct,
            "Not followed": (possible.next[file] | possible.external[file]) - direct,
            "Indirectly": reach - direct,
            "External headers, indirectly": externals - direct,
        }
        for heading in section.findall("h3"):
            words = heading.text.strip()
            count = sum(numbers_in(heading.findtext("small")))
            assert_counts(count, self.site.files_listed(below(heading)), expected.pop(words))
            self.seen[words] += 1
        assert not any(expected.values())

    def check_totals(self, document, file):
        """The line under the title: what it reaches directly, in all, and by includes that were not followed."""
        expected = []
        for direction in DIRECTIONS:
            reach = self.followed[direction].reach([file])
            if reach:
                expected += [len(self.followed[direction].next[file]), len(reach)]
            if further := self.possible[direction].reach([file]) - reach:
                expected.append(len(further))
        assert [count_in(total) for total in document.xpath('//p[@class="reach"]/b')] == expected

    def check_file_picture(self, figure, file, direction):
        (caption,) = (words.text for words in with_class(figure, "im-notes"))
        counted = self.possible if "counting includes that were not followed" in caption else self.followed
        links = counted[direction]
        reach = links.reach([file])
        folds = with_class(figure, "im-fold")
        names = [link for link in figure.xpath(".//svg//a") if link not in folds]
        shown = self.site.files_linked(names)
        shown.remove(file)
        for fold in folds:
            members = self.site.members_of(fold)
            assert_counts(count_in(fold.findall("text")[1]), members)
            shown += members
        if caption.startswith("It includes external headers only"):
            assert not reach
            return
        if re.match(r"Shows [\d,]+ of", caption):
            count, total = numbers_in(caption)
            assert_counts(count, shown)
            assert set(shown) < reach
            assert total == len(reach)
            self.seen["caption of a part"] += 1
        else:
            assert_counts(len(reach), shown, reach)
            assert numbers_in(caption) in ([], [len(reach)])
        for mark in figure.xpath('.//tspan[contains(., "+")]'):
            link = mark.getparent().getparent()
            starts = self.site.members_of(link) if link in folds else self.site.files_linked([link])
            assert count_in(mark) == len(links.reach(starts) - {file, *shown})
            self.seen["mark"] += 1

    def open_in_walk(self, selector, most=None):
        columns = self.page.locator(selector).evaluate_all(OPEN_EACH_IN_WALK, most)
        for column in columns:
            for group in column["groups"]:
                assert numbers_in(group["heading"])[-1] == group["rows"]
        return columns

    def click_folds_and_marks(self, url):
        self.page.goto(url)
        for direction in DIRECTIONS:
            for section in self.site.open(url).xpath(f'//section[@id="{direction}"]'):
                self.click_folds(section, direction)
                self.click_marks(section, direction)

    def click_folds(self, section, direction):
        columns = self.open_in_walk(f"#{direction} .im-fold")
        for fold, column in zip(with_class(section, "im-fold"), columns, strict=True):
            assert_counts(count_in(fold.findall("text")[1]), column["paths"], self.site.members_of(fold))
            self.seen[f"fold, {direction}"] += 1
            if with_class(section, "im-conditional"):
                self.seen["fold among includes that were not followed"] += 1

    def click_marks(self, section, direction):
        possible = self.possible[direction]
        marked = section.xpath('.//a[text/tspan][not(contains(@class, "im-fold"))]')
        columns = self.open_in_walk(f"#{direction} .im-box:not(.im-fold) tspan", MARKS_CLICKED)
        for file, column in zip(self.site.files_linked(marked[:MARKS_CLICKED]), columns, strict=True):
            assert self.site.file_at[column["page"]] == file
            assert sorted(column["paths"]) == sorted(possible.next[file] | possible.external[file])

    def includes_between(self, includers, included):
        return {(one, other) for one, other in self.project.followed if one in includers and other in included}

    def files_of_part(self, box):
        """What the box opens, with the umbrella headers that it names. None for a neighbour, which has no count."""
        if "im-external" in box.get("class"):
            return None
        count, *umbrellas = box.findall("text")[1].text.split(" + ")
        files = self.site.files_opened(target_of(box))
        assert_counts(numbers_in(count)[0], files)
        self.seen["box with a card" if "#im-part-" in box.get("href") else "box"] += 1
        for name in umbrellas:
            (umbrella,) = (file for file in self.project.files if file.rpartition("/")[2] == name)
            files.append(umbrella)
            self.seen["umbrella"] += 1
        if box.get("data-members"):
            assert sorted(files) == sorted(self.site.members_of(box))
        return files

    def check_level(self, svg, notes):
        """`notes` yields what each arrow that is no link opens."""
        parts = [self.files_of_part(box) for box in with_class(svg, "im-box")]
        arrows = svg.xpath(".//path[@data-from]")
        for arrow in arrows:
            if arrow.getparent().tag == "a":
                includes = self.site.includes_opened(target_of(arrow.getparent()))
                self.seen["arrow with a link"] += 1
            else:
                note = next(notes)
                assert note["heading"].startswith(f"{note['title']} from ")
                includes = [(row["includer"], self.site.file_at[row["page"]]) for row in note["rows"]]
                self.seen["arrow with a note"] += 1
            user, used = parts[int(arrow.get("data-from"))], parts[int(arrow.get("data-to"))]
            assert_counts(count_in(arrow), includes, user and used and self.includes_between(user, used))
        if all(parts):
            self.check_marks_of_parts(svg, parts)
        self.check_caption_of_level(svg, parts, arrows)

    def check_marks_of_parts(self, svg, parts):
        """A box that reaches only drawn files, but has no arrow to them, counts those."""
        shown = {file for part in parts for file in part}
        for box, part in zip(with_class(svg, "im-box"), parts, strict=True):
            for mark in box.xpath('.//tspan[contains(., "+")]'):
                reach = self.followed["includes"].reach(part)
                assert count_in(mark) == len(reach - shown or reach)

    def check_caption_of_level(self, svg, parts, arrows):
        (caption,) = (words.text for words in with_class(svg.getparent(), "im-notes"))
        if boxes := re.search(r"(\d+) \w+ parts of", caption):
            assert int(boxes[1]) == len(parts)
        if dependencies := re.search(r"(\d+) of (\d+) dependencies", caption):
            assert int(dependencies[1]) == len(arrows)
            if all(parts):
                linked = [self.includes_between(user, used) for user in parts for used in parts if user is not used]
                assert int(dependencies[2]) == len(list(filter(None, linked)))
                self.seen["caption of a level"] += 1

    def check_overview_page(self, url):
        document = self.site.open(url)
        self.page.goto(url)
        notes = iter(self.page.locator(".im-arrows > [data-weight]").evaluate_all(OPEN_EACH_NOTE))
        for svg in document.xpath("//svg[.//path[@data-weight]]"):
            self.check_level(svg, notes)
        for cell in document.xpath('//table[@class="matrix"]//td/a'):
            assert_counts(count_in(cell), self.site.includes_opened(target_of(cell)))
            self.seen["cell"] += 1
        for heading in document.xpath('//div[@class="cells"]/details/summary/small'):
            rows = heading.getparent().getnext()
            assert count_in(heading) == len(rows)
        for card in with_class(document, "component"):
            assert_counts(count_in(card.find("h3/small")), self.site.files_listed([card]))
        named = '//span[@class="part"][small] | //ul[@class="names"]/li[small] | //ul[@class="tree card"]//li'
        for part in document.xpath(named):
            assert_counts(count_in(part.find("small")), self.site.files_opened(target_of(part.find("a"))))
            self.seen["part in a list"] += 1

    def check_directory_page(self, url):
        document = self.site.open(url)
        inside = {file for file in self.project.files if file.startswith(document.findtext(".//h1"))}
        outside = self.project.files - inside
        (brief,) = with_class(document, "brief")
        assert_counts(count_in(brief), self.site.files_opened(url), inside)
        crossing = {
            "im-uses": self.includes_between(inside, outside),
            "im-used-by": self.includes_between(outside, inside),
        }
        for anchor, includes in crossing.items():
            card = document.get_element_by_id(anchor)
            assert sum(map(count_in, card.findall("h2/small"))) == len(includes)
            assert sum(map(count_in, card.findall("details/summary/small"))) == len(includes)

    def check_list_of_files(self):
        document = self.site.open(self.site.url("files.html"))
        table = with_class(document, "table")[0]
        (tile,) = self.site.open(self.site.url("index.html")).xpath('//a[@href="files.html"]/b')
        assert_counts(count_in(tile), self.site.files_listed([table]), self.project.files)
        assert count_in(with_class(document, "brief")[0]) == len(self.project.files)

    def check_all(self, chance):
        self.check_list_of_files()
        for url in self.site.file_at:
            self.check_file_page(url)
        # Pictures of the tangle are the rarest kind, so a sample might miss them.
        clickable = [url for url in self.site.file_at if self.site.open(url).xpath("//tspan | //a[@data-members]")]
        rare = [url for url in clickable if self.site.file_at[url] in ("tangle/android.h", "tools/optional.cpp")]
        for url in rare + chance.sample(clickable, min(PAGES_CLICKED, len(clickable))):
            self.click_folds_and_marks(url)
        for path in ("index.html", "architecture.html", "directories.html"):
            self.check_overview_page(self.site.url(path))
        for link in self.site.open(self.site.url("directories.html")).xpath('//ul[@class="tree card"]//a'):
            self.check_overview_page(target_of(link))
            self.check_directory_page(target_of(link))


def test_every_count_equals_the_set_that_it_opens(open_page, tmp_path):
    page, seen = open_page("data:,"), Counter()
    for seed in range(COUNTED_PROJECTS):
        project = Project(seed)
        checkout = project.write_to(tmp_path / f"seed{seed}")
        (checkout / "includemap.toml").write_text(COMPONENTS if seed % 3 == 2 else "")
        site = build(tmp_path / f"site{seed}", checkout, "-I", checkout, "--config", checkout / "includemap.toml")
        Checker(project, BuiltSite(site), page, seen).check_all(random.Random(seed))
    assert set(seen) == {
        *("Directly", "Not followed", "Indirectly", "External headers, indirectly"),
        *("caption of a part", "mark", "fold, includes", "fold, included-by"),
        "fold among includes that were not followed",
        *("box", "box with a card", "umbrella", "part in a list"),
        *("arrow with a link", "arrow with a note", "caption of a level", "cell"),
    }
