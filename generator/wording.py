"""The sentences that both the site and the commands say about the analysis's values."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from generator.analysis.advice import Purpose, UnknownBecause, UseKind
from generator.analysis.breaches import Culprit
from generator.analysis.diff import Diff, Impact
from generator.analysis.doubts import Doubt, maybe_own
from generator.analysis.edits import Edit, Obstacle
from generator.analysis.indexed import IndexedGraph
from generator.analysis.ranking import LEAST_SHARE, Ranking
from generator.analysis.rules import Rule
from generator.analysis.verdicts import Verdict
from generator.analysis.witnesses import Witness
from generator.model.digraph import Edge
from generator.model.graph import EffectKind, File, Gap, IncludeGraph, Precompile, Reason
from generator.model.lookup import display_path
from generator.problems import plural, some_of

LEFT_OUT = "Doxygen left out any file that has neither documentation nor a listing. Run it with EXTRACT_ALL=YES."
OTHER_SEARCH_PATH = "To settle which file a name finds, give its folder with -I."
NO_WITNESS = "Each include is taken by some command, but none is known to take them all."

_SENTENCES: dict[Reason, str] = {
    "external": "{place} is an external header, so what it includes is unknown. To see inside, add it to the input.",
    "unreadable": "{place} may include more, because {text} is missing or damaged. Run Doxygen again.",
    "untold": "Nothing in the input tells what {place} includes. Give Doxygen's whole html folder, made with "
    "EXTRACT_ALL=YES and SHOW_INCLUDE_FILES=YES, or its XML.",
    "pictures": "{place} is known only from pictures, which do not show all that it includes. Give Doxygen's whole "
    "html folder, made with EXTRACT_ALL=YES and SHOW_INCLUDE_FILES=YES, or its XML.",
    "unnamed": "{place} may include external headers, which maps do not name. Give Doxygen's whole html folder, or "
    "its XML.",
    "unreported": "{place} has `{text}`, which Doxygen did not report. Write a plain #include outside any @cond. "
    "Doxygen needs MACRO_EXPANSION=YES for a macro, and EXTENSION_MAPPING for a file of an unusual ending.",
    "undecided": "{place} has `{text}` under an #if, and no page that says whether Doxygen followed it. Run Doxygen "
    "with EXTRACT_ALL=YES.",
    "namesake": "{place} includes {text}, which could be one of several files. Write more of its path, or set "
    "Doxygen's EXTRACT_ALL=YES and INCLUDE_PATH.",
    "no listing": "{place} has no source listing, so includes that Doxygen skipped, as under #if, cannot be seen. "
    "Give Doxygen's whole html folder, made with SOURCE_BROWSER=YES, or its XML, made with XML_PROGRAMLISTING=YES.",
    "lost listing": "The source listing of {place} is missing or damaged, so includes that Doxygen skipped, as under "
    "#if, cannot be seen. Run Doxygen again, and keep its listings.",
    "unstated": "The saved graph may lack some of what {place} includes. Make it again from its own input.",
    "generated": "{place} includes {text}, which is made from a template that may include more. Once it is "
    "built, give its folder with -I, or give a compile_commands.json with -p.",
    "withheld": "Git ignores {place}, so a site does not name the headers that only it names. Ask the checkout.",
}


_FOR_CODE: dict[Reason, str] = {
    "unreadable": "What {place} includes is unknown, because {text}.",
    "unreported": "{place} has `{text}`, and the macro's value is not certain. Give it with -D, or give a "
    "compile_commands.json with -p.",
    "namesake": "{place} includes {text}, which may be the project's or another of that name. Name its folder with -I, "
    "or give a compile_commands.json with -p.",
}


# For a line that the commands settle, and another build may not.
_FOR_OTHER_BUILDS: dict[Reason, str] = {
    "unreported": "{place} has `{text}`, which another build may make name another header. Give the macro with -D, "
    "or accept this in a baseline.",
    "namesake": "{place} includes {text}, which another build may find in any of many folders. Name its folder with "
    "-I, or accept this in a baseline.",
}
_HOPS_AT_EACH_END = 6


KIND_WORDS: dict[UseKind, str] = {
    "used": "used",
    "passes_on": "only passes on",
    "none_seen": "no use seen",
    "unknown": "unknown",
}
WHY_WORDS: dict[UnknownBecause, str] = {
    "own header": "it is this source file's own header",
    "umbrella": "the includer is an umbrella, which exists to pass headers on",
    "conditional": "it stands under an #if",
    "amid code": "it stands amid the code, of which it may be a part",
    "unseen part": "part of the includer's code is in a file that was not read",
    "external": "it names an external header",
    "no listing": "the includer has no source listing",
    "hidden": "some of what it brings has no listing, or is not known",
    "cycle": "it is part of a cycle",
    "pragma": "an IWYU pragma keeps it",
    "kept": "the settings keep it",
    "precompiled": "it is, or lies in, what may be a precompiled header",
    "forced": "a flag of the compiler includes it",
    "private": "it brings a private header",
    "pasted": "a macro may paste together a name of {file}",
    "shared name": "{file} defines a type, function or macro that another of its files declares too",
    "unnamed": "another of its includes needs a name from it",
}
_EFFECT_WORDS: dict[EffectKind, str] = {
    "specialisation": "has a specialisation",
    "overload": "has a free operator or overload",
    "object": "has an object that is initialised",
    "definition": "has a definition that other code may link to",
    "using": "has a using-declaration",
    "pragma": "has a #pragma",
    "undef": "has an #undef",
    "library macro": "defines a macro that a system header may test",
    "macro call": "calls a macro that may define anything",
    "unparsed": "has braces that we cannot pair",
    "kept": "is to be kept",
    "excluded": "brings excluded files that may act without being named",
}
_UNRECORDED = "comes from an older graph.json, which does not say what it does unnamed"
PUBLIC = "This is a public header, so code outside the project may lean on the include."
PROJECT_LINES_ONLY = (
    "Lines are those of the project's own files. System headers, which are most of what a compiler reads, count only "
    "with a compile_commands.json."
)
CAVEAT = "This is evidence from the code, not proof. `includemap fix` proves edits with your compiler."


TRIAL = "Only a compiler can tell whether an include that is worth a trial can go."
_OBSTACLE_WORDS = {
    "macro": "a macro of {file} is tested, and would no longer be defined in time",
    "generated": "{file} is generated, and may define anything in another build",
    "check": "no source would run the static_assert or #error of {file} any more",
    "conditional": "only some builds get {file} this way, so no plain include can stand in for it",
}


def nothing_suggested(graph: IncludeGraph, ranked: Ranking) -> str:
    if any(file.effect_unrecorded and not file.kept_by_setting for file in graph.files):
        return "this graph.json is from an older includemap, and lacks what advice needs. Build it again."
    if ranked.minor:
        return f"no include was found whose removal would save {LEAST_SHARE:.1%} of the lines."
    return "no include was found that seems needless and whose removal saves lines."


_SHOWN_OF_A_KIND = 3


def how_to_follow(*, is_from_doxygen: bool) -> str:
    """The cure for an include that was not followed."""
    if is_from_doxygen:
        return "To follow an include under #if, define its macros in Doxygen's PREDEFINED."
    return (
        "To follow an include under #if, define its macros with -D, "
        "or give -p the compile_commands.json of a build that takes it."
    )


def no_lines_known(graph: IncludeGraph) -> str:
    if graph.is_from_doxygen:
        return (
            "Lines and uses are unknown, as the input has no source listings. Give Doxygen's whole html folder, made "
            "with SOURCE_BROWSER=YES, or its XML, made with XML_PROGRAMLISTING=YES."
        )
    return "Lines and uses are unknown, as the input has no code. Give a source folder."


def _cure(graph: IncludeGraph, for_doxygen: str) -> str:
    """What to add to a sentence about something that the input lacks. Code that we read ourselves has no cure."""
    if graph.is_from_doxygen:
        return f" {for_doxygen}"
    return "" if graph.is_scanned else " Give a source folder."


def with_line(path: str, line: int | None) -> str:
    """As `path:line`, which editors and CI logs turn into a link."""
    return f"{path}:{line}" if line else path


def explain(file: File, gap: Gap) -> str:
    path = display_path(file)
    sentence = _SENTENCES[gap.reason]
    if file.is_scanned:
        sentence = _FOR_CODE.get(gap.reason, sentence)
    if file.known_from == "compiler" and gap.hides == "skipped":
        sentence = _FOR_OTHER_BUILDS.get(gap.reason, sentence)
    return sentence.format(place=with_line(path, gap.line), text=gap.text)


def doubt_text(indexed: IndexedGraph, doubt: Doubt) -> str:
    """A doubt in words, with its cure."""
    graph = indexed.graph
    if doubt.file is None:
        return _about_the_input(graph, doubt)
    file = indexed.files[doubt.file]
    if doubt.gap:
        return explain(file, doubt.gap)
    if doubt.reason == "unbuilt":
        return (
            f"{display_path(file)} is affected too, but no command of the database compiles it. Make the database "
            "again, add that build's with -p, or ask about these builds alone with --as-built."
        )
    if doubt.reason == "no lines":
        cure = _cure(graph, "Give Doxygen's XML, or its html made with VERBATIM_HEADERS=YES and SOURCE_BROWSER=YES.")
        return f"The lines of {display_path(file)} are unknown.{cure}"
    naming = [indexed.possible.includes[tail, doubt.file].condition for tail in indexed.possible.up.next[doubt.file]]
    under = f" It is included only under #if {naming[0]}." if naming and all(naming) else ""
    where = "Add it to the input, or to Doxygen's FILE_PATTERNS" if graph.is_from_doxygen else "Add it to the input"
    cure = f"{where}. If it is generated, build it, or use a baseline."
    return f'"{file.name}" may be a header of the project, and it was not read.{under} {cure}'


def _about_the_input(graph: IncludeGraph, doubt: Doubt) -> str:
    match doubt.reason:
        case "undocumented":
            return LEFT_OUT
        case "unplaced":
            unplaced = plural(sum(file.path is None for file in graph.project_files), "file")
            cure = _cure(graph, "Give Doxygen's whole html folder, or its XML.")
            return f"The directory of {unplaced} is unknown, so patterns may miss them.{cure}"
        case "changed":
            return f"{doubt.text} is not in the graph, and may bear on what is compiled."
        case "excluded":
            cure = "Give the input that it was made from instead."
            return (
                f"The saved graph lacks {plural(graph.excluded, 'excluded file')}, and the chains through them. {cure}"
            )
        case _:
            cure = _cure(graph, "Give Doxygen's whole html or xml folder.")
            return f"The input has no whole index of its files, so some may be missing.{cure}"


def summarise(indexed: IndexedGraph, doubts: Iterable[Doubt]) -> Iterator[tuple[Doubt, str]]:
    """Each doubt with its sentence. Many of a kind become one, since a single setting often causes thousands."""
    by_reason: dict[str, list[Doubt]] = {}
    for doubt in doubts:
        by_reason.setdefault(doubt.reason, []).append(doubt)
    for alike in by_reason.values():
        if len(alike) <= _SHOWN_OF_A_KIND:
            yield from ((doubt, doubt_text(indexed, doubt)) for doubt in alike)
        else:
            yield alike[0], f"{doubt_text(indexed, alike[0])} ({len(alike) - 1:,} more like this.)"


def line_of(indexed: IndexedGraph, edge: Edge) -> int | None:
    include = indexed.includes.get(edge) or indexed.not_followed.get(edge)
    return include.line if include else None


def verb(indexed: IndexedGraph, edge: Edge) -> str:
    """The word for a step of a chain.

    A step that is no include is one where a map shows that one file reaches the other.
    """
    return "includes" if edge in indexed.includes or edge in indexed.not_followed else "reaches"


def caveat(indexed: IndexedGraph, edge: Edge) -> str:
    """What a reader should know of an include.

    Empty for a proved include that stands under no #if, and that every build takes.
    """
    if edge in indexed.not_followed:
        return f"not followed: #if {indexed.not_followed[edge].condition}"
    if edge in indexed.clashes:
        return f"probably a name clash with the system's {indexed.includes[edge].spelling}"
    if edge in indexed.likely:
        return "likely"
    if edge in indexed.includes:
        return condition_and_takers(indexed, edge)
    return "a map shows this for certain, but not the chain"


def condition_and_takers(indexed: IndexedGraph, edge: Edge) -> str:
    condition = indexed.includes[edge].condition
    return "; ".join(filter(None, [condition and f"#if {condition}", takers(indexed, edge)]))


def takers(indexed: IndexedGraph, edge: Edge) -> str:
    """Which builds take a followed include. Empty if all do, for every source that opens the includer."""
    witnesses = indexed.witnesses
    taking, skipping = witnesses.taking(edge), witnesses.skipping(edge) & ~witnesses.no_command
    builds = witnesses.builds(taking)
    where = f" in {', '.join(builds)}" if builds and len(builds) < len(witnesses.every_build) else ""
    is_disputed_in_a_build = not set(builds).isdisjoint(witnesses.builds(skipping)) if builds else bool(skipping)
    if is_disputed_in_a_build:
        return f"only for some sources{where}"
    # A source that only some builds compile would say so on every line.
    return f"only{where}" if where and (skipping or not indexed.files[edge[0]].built) else ""


def command_text(names: Sequence[str], witness: Witness) -> str:
    build = f" in {witness.build}" if witness.build else ""
    judged = "" if witness.was_asked else ", going by its flags"
    return f"the command for {names[witness.source]}{build}{judged}"


def hop_text(indexed: IndexedGraph, edge: Edge, paths: Sequence[str] | None = None) -> str:
    """One include of a chain, as a line of text."""
    includer, included = (paths[node] if paths else display_path(indexed.files[node]) for node in edge)
    text = f"{with_line(includer, line_of(indexed, edge))} {verb(indexed, edge)} {included}"
    note = caveat(indexed, edge)
    return f"{text}  ({note})" if note else text


class BreachEvidence(NamedTuple):
    """What follows a breach's include. Among `hops`, None stands for those left out. `witness` says who takes it."""

    sentence: str
    hops: list[Edge | None]
    witness: str


def evidence(
    indexed: IndexedGraph, names: Sequence[str], rule: Rule, culprit: Culprit, *, sure: bool
) -> BreachEvidence:
    sentence, includes = rule.explain(culprit, names, is_proved=sure)
    must_all_go = culprit.others and not culprit.blamed
    hops: list[Edge | None] = list(includes) if must_all_go else _shortened(indexed, includes)
    is_followed = all(edge in indexed.includes for edge in pairwise(culprit.chain))
    witness = ""
    if culprit.built_by:
        witness = f"Taken by {command_text(names, culprit.built_by)}."
    elif is_followed and not indexed.witnesses.taking_all(culprit.chain):
        witness = NO_WITNESS
    return BreachEvidence(sentence, hops, witness)


def coverage(verdict: Verdict) -> str:
    facts = [f"{plural(verdict.scope.sources.bit_count(), 'file')} covered"]
    if verdict.accepted:
        facts.append(f"{len(verdict.accepted):,} accepted by the baseline")
    if verdict.accepted_gaps:
        facts.append(f"{plural(verdict.accepted_gaps, 'gap')} accepted")
    return "; ".join(facts)


def cures(indexed: IndexedGraph, edges: Iterable[Edge]) -> Iterator[str]:
    """How to have those of the includes followed that were not."""
    conditions = {indexed.not_followed[edge].condition for edge in edges if edge in indexed.not_followed}
    if any(not condition.startswith("finds(") for condition in conditions):
        yield how_to_follow(is_from_doxygen=indexed.graph.is_from_doxygen)
    if any("finds(" in condition for condition in conditions):
        yield OTHER_SEARCH_PATH


def footnotes(indexed: IndexedGraph, verdicts: list[Verdict]) -> Iterator[str]:
    risks = (risk for verdict in verdicts for risk in verdict.risks)
    yield from cures(indexed, (edge for risk in risks for edge in pairwise(risk.chain)))
    if indexed.graph.excluded:
        yield f"Chains through the {plural(indexed.graph.excluded, 'excluded file')} were not checked."
    if any(verdict.scope.targets >> len(indexed.project) for verdict in verdicts):
        yield "What one external header includes of another was not checked."
    if libraries := [indexed.files[node].name for node, looks_own in maybe_own(indexed).items() if not looks_own]:
        yield f"{some_of(libraries)}: taken to be from libraries, so their includes were not checked."


def _shortened(indexed: IndexedGraph, edges: list[Edge]) -> list[Edge | None]:
    """A long chain, cut down to its ends and its first step that is not proved."""
    unproved = next(
        (edge for edge in edges if edge in indexed.likely or edge not in indexed.includes or edge in indexed.clashes),
        None,
    )
    kept: list[Edge | None] = []
    for place, edge in enumerate(edges):
        if min(place, len(edges) - 1 - place) < _HOPS_AT_EACH_END or edge == unproved:
            kept.append(edge)
        elif kept[-1]:
            kept.append(None)
    return kept


def summary(changes: Diff) -> str:
    added, removed = changes.added, changes.removed
    counts = [
        _counted("include", added=len(added.includes), removed=len(removed.includes)),
        _counted("not-followed include", added=len(added.not_followed), removed=len(removed.not_followed)),
        _counted("file", added=len(added.files), removed=len(removed.files), moved=len(changes.moved)),
        plural(len(added.cycles), "new cycle") if added.cycles else "",
        _counted("cycle", broken=len(removed.cycles)),
    ]
    line = "; ".join(filter(None, counts))
    if line and changes.lines:
        line += f"; all files together pull in {plural(abs(changes.lines), 'line')} "
        line += "more" if changes.lines > 0 else "less"
    if changes.unverified:
        doubt = f"Not compared: {plural(changes.unverified, 'include')} known on one side only."
        return f"{line or 'No known changes'}. {doubt}"
    return f"{line or 'No changes'}."


def effect_in_words(effect: Impact, code: Callable[[str], str] = str, *, adds: bool) -> str:
    """What an include costs or saves, such as "adds 14,200 lines to 310 files (4,402,000 in all)"."""
    verb, whom = ("adds", "to") if adds else ("saves", "in")
    files = plural(effect.files, "file")
    doubt = "" if effect.certain else ", as far as is known"
    if effect.compiled:
        doubt += f"; the compiler reads {plural(effect.compiled, 'line')} {'more' if adds else 'fewer'}"
    if not effect.brings:
        return f"{'adds this header to' if adds else 'takes this header from'} {files}{doubt}"
    each, unit = (effect.lines.total, "line") if effect.lines else (effect.brings, "file")
    uneven = "up to " if 0 < effect.total < each * effect.files else ""
    in_all = f" ({effect.total:,} in all)" if effect.files > 1 and effect.total else ""
    unknown = ", and files of unknown length" if effect.lines and not effect.lines.exact else ""
    externals = f", with {some_of(list(map(code, effect.externals)), 3)}" if effect.externals else ""
    return f"{verb} {uneven}{plural(each, unit)} {whom} {files}{in_all}{unknown}{doubt}{externals}"


def _counted(noun: str, **counts: int) -> str:
    """Counts of one thing in words, such as "3 includes added, 1 removed"."""
    some = [(count, how) for how, count in counts.items() if count]
    phrases: list[str] = []
    for count, how in some:
        amount = f"{count:,}" if phrases else plural(count, noun)
        phrases.append(f"{amount} {how}")
    return ", ".join(phrases)


def why_unknown(indexed: IndexedGraph, purpose: Purpose) -> str:
    """Why the use of an include is unknown. Empty if it is known."""
    if purpose.why is None:
        return ""
    if purpose.culprit is None:
        return WHY_WORDS[purpose.why].format(file="it")
    file, label = indexed.files[purpose.culprit], indexed.labels[purpose.culprit]
    if purpose.why != "effect":
        return WHY_WORDS[purpose.why].format(file=label)
    if file.kept_by_setting:
        return f"{label} {_EFFECT_WORDS['kept']}"
    if file.effect_unrecorded or not file.effect:
        return f"{label} {_UNRECORDED}"
    return f"{with_line(label, file.effect.line)} {_EFFECT_WORDS[file.effect.kind]}"


def share_text(lines: int, whole: int) -> str:
    share = lines / max(whole, 1)
    return f"{share:.1%}" if share >= LEAST_SHARE else f"under {LEAST_SHARE:.1%}"


def saving_text(edit: Edit, whole: int) -> str:
    share = share_text(edit.saving, whole)
    if edit.compiled is None:
        return f"{plural(edit.lines, 'line')} over {plural(edit.spared, 'file')}, {share} of what all files reach"
    return f"{plural(edit.compiled, 'compiled line')}, {share} of the whole build"


def use_text(edit: Edit) -> str:
    return "worth a trial by fix" if edit.needs_trial else KIND_WORDS[edit.purpose.kind]


def minor_text(ranked: Ranking) -> str:
    """A sentence on the suggestions that are folded away."""
    count = plural(len(ranked.minor), "suggestion saves", "suggestions save")
    return f"{count} under {LEAST_SHARE:.1%}{' each' if len(ranked.minor) > 1 else ''}"


def obstacle_text(indexed: IndexedGraph, obstacle: Obstacle) -> str:
    return _OBSTACLE_WORDS[obstacle.kind].format(file=indexed.labels[obstacle.file])


def precompile_text(precompile: Precompile, whole: int) -> str:
    sources = plural(len(precompile.lines), f"{precompile.language.upper()} source")
    build = f" in {precompile.build}" if precompile.build else ""
    lines = sum(precompile.lines.values())
    return (
        f"{sources}{build} have the same flags. These headers are {lines:,} of the lines that they compile, "
        f"{share_text(lines, whole)} of the whole build."
    )


def reservation(graph: IncludeGraph, edit: Edit) -> str:
    """Why the edit may not be whole; empty if nothing says so."""
    if edit.unlisted:
        files = plural(edit.unlisted, "dependant has", "dependants have")
        if graph.is_from_doxygen:
            return f"{files} no listing, and may need an include too. Run Doxygen with SOURCE_BROWSER=YES."
        return f"{files} not been read, and may need an include too."
    return "" if edit.certain else "The input is incomplete, so other files may need more."
