"""The summary of a build."""

from generator.output.last_build import Report
from generator.problems import Notice, Warnings, plural
from generator.wording import LEFT_OUT, how_to_follow

_PAGES_LIMIT = 10**9


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} KB"


def warn_of_size(report: Report, warnings: Warnings) -> None:
    was_foreseen = any(warning.kind == "site too large" for warning in warnings)
    if report.size > 0.8 * _PAGES_LIMIT and not was_foreseen:
        warnings.append(
            Notice(
                "site too large",
                "",
                f"the site takes {megabytes(report.size)}, and GitHub Pages allows 1 GB; `exclude` trims it",
            )
        )


def summary(report: Report, warnings: Warnings, *, verbose: bool) -> list[str]:
    read = ", ".join(plural(count, kind) for kind, count in report.read.items())
    externals = f", {plural(report.externals, 'external header')}" if report.externals else ""
    evidence = ", ".join(f"{report.evidence.get(kind, 0):,} {kind}" for kind in ("stated", "deduced", "likely"))
    rewritten = f"{report.rewritten:,} written" if report.rewritten else "nothing changed"
    lines = [f"Read      {read or 'only source listings'}", f"Files     {plural(report.files, 'file')}{externals}"]
    if report.omits_undocumented:
        lines.append(f"          {LEFT_OUT}")
    lines.append(f"Includes  {sum(report.evidence.values()):,}: {evidence}")
    if report.not_followed:
        cure = how_to_follow(is_from_doxygen=report.is_from_doxygen)
        lines.append(f"          {report.not_followed:,} more not followed. {cure}")
    lines.append(f"Warnings  {len(warnings):,}")
    lines.append(f"Site      {megabytes(report.size)} in {plural(len(report.stamps), 'file')}, {rewritten}")
    if verbose:
        lines.append(f"Rendered  {plural(report.rendered, 'page')}")
    return lines
