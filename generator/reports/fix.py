"""What `fix` says beside its patch."""

from collections.abc import Iterator

from generator.analysis.indexed import IndexedGraph
from generator.analysis.line_changes import is_public
from generator.fix.run import Fixed
from generator.model.lookup import display_path
from generator.problems import plural


def fix_json(indexed: IndexedGraph, fixed: Fixed) -> dict[str, object]:
    return {
        "edits": [
            {
                "from": display_path(indexed.files[edit.edge[0]]),
                "to": display_path(indexed.files[edit.edge[1]]),
                "line": indexed.includes[edit.edge].line,
                "result": refusal.result if refusal else "proved",
                "reason": refusal.reason if refusal else None,
            }
            for edit, refusal in fixed.tried
        ],
        "patch": fixed.patch.data.decode(errors="surrogateescape"),
        "compiled_lines_before": fixed.lines_before,
        "compiled_lines_after": fixed.lines_after,
    }


def fix_text(indexed: IndexedGraph, fixed: Fixed) -> Iterator[str]:
    for edit, refusal in sorted(fixed.tried, key=lambda tried: bool(tried[1])):
        includer, included = (display_path(indexed.files[node]) for node in edit.edge)
        place = f"{includer}:{indexed.includes[edit.edge].line} includes {included}"
        if refusal:
            yield f"Refused  {place}: {refusal.reason}"
        elif is_public(indexed, edit.edge[0]):
            yield f"Proved   {place} (a public header: its users were not compiled)"
        else:
            yield f"Proved   {place}"
    proved, saved = sum(not refusal for _, refusal in fixed.tried), fixed.lines_before - fixed.lines_after
    share = f" of {fixed.lines_before:,} ({saved / fixed.lines_before:.1%})" if fixed.lines_before else ""
    yield f"{proved:,} of {plural(len(fixed.tried), 'edit')} proved, saving {plural(saved, 'compiled line')}{share}."
