"""Lists nested by any number of spaces. Python-Markdown wants four, and the extensions for two then refuse four."""

import re

from markdown.preprocessors import Preprocessor

# After fenced code has been set aside, and before raw HTML is.
PRIORITY = 22
_ITEM = re.compile(r" *([-*+]|\d+\.) +\S")
# As on GitHub, these start a list right under a line of text.
_MAY_INTERRUPT = re.compile(r" *([-*+]|1\.) ")
_STEP = 4


class ListIndents(Preprocessor):
    def run(self, lines: list[str]) -> list[str]:
        open_items: list[int] = []
        indented, after_blank = [], True
        for line in lines:
            indent, is_item = len(line) - len(line.lstrip(" ")), bool(_ITEM.match(line))
            in_list = bool(open_items)
            if line.strip() and (is_item or after_blank):
                while open_items and indent < open_items[-1] + 2:
                    open_items.pop()
                as_code = indent >= (open_items[-1] + 2 * _STEP if open_items else _STEP)
                if not as_code:
                    if is_item and not (after_blank or in_list) and _MAY_INTERRUPT.match(line):
                        indented.append("")
                    line = " " * (_STEP * len(open_items)) + line[indent:] if open_items or is_item else line
                    open_items += [indent] * is_item
            indented.append(line)
            after_blank = not line.strip()
        return indented
