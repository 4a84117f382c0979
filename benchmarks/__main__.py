"""python -m benchmarks [PART...]: prints a Markdown table for each part."""

import compileall
import os
import sys

from benchmarks import accuracy, browser, code, diagrams, large, long_lines, release, savings, shapes, speed, uses
from benchmarks.projects import REPOSITORY

PARTS = {
    "accuracy": accuracy.all_maps,
    "single-maps": accuracy.single_maps,
    "sites": speed.sites,
    "release": release.cold_builds,
    "code": code.without_database,
    "linux": large.linux,
    "boost": large.boost,
    "boost-site": large.boost_site,
    "modules": large.modules,
    "long-lines": long_lines.long_lines,
    "database": code.with_database,
    "stages": speed.stages,
    "listings": speed.listings,
    "doxygen": speed.with_doxygen,
    "diagrams": diagrams.redrawing,
    "call-page": diagrams.long_page,
    "small": speed.small_jobs,
    "scale": speed.scale,
    "shapes": shapes.shapes,
    "slips": browser.slips,
    "reading": browser.reading,
    "column": browser.long_column,
    "uses": uses.suggestions,
    "compiled": uses.compiled_lines,
    "fix": savings.fixes,
    "precompile": savings.precompiled_headers,
}

if __name__ == "__main__":
    chosen = sys.argv[1:] or list(PARTS)
    if unknown := set(chosen) - PARTS.keys():
        sys.exit(f"No part is called {', '.join(unknown)}. The parts are {', '.join(PARTS)}.")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    compileall.compile_dir(REPOSITORY / "generator", quiet=1)  # as an install does
    for name in chosen:
        print(f"\n## {name}\n")
        for number, row in enumerate(PARTS[name]()):
            if number == 0:
                print(f"| {' | '.join(row)} |\n|{'---|' * len(row)}")
            print(f"| {' | '.join(map(str, row.values()))} |", flush=True)
