"""What counts as a use. One run of Doxygen documents a folder for each case, whose user.h includes its lib.h."""

from dataclasses import replace

import pytest

from generator.analysis.advice import uses
from generator.analysis.indexed import IndexedGraph
from generator.analysis.ranking import edits, try_first
from generator.analysis.selection import select
from generator.model.graph import Gap
from generator.settings import Selection
from tests.support.cli import load, write
from tests.support.doxygen import run_doxygen

# The code of lib.h, that of user.h, and the names that show a use.
NAMES = {
    "class": ("class API Widget final : public Base {};", "Widget w;", "Widget"),
    "nested": ("class API Outer::Set final : Base {};", "Outer::Set set;", "Outer Set"),
    "nested_template": ("template <class T> struct a::Tree::Walk {};", "struct W : Tree::Walk<int> {};", "Walk"),
    "macro": ("#define LIMIT 3", "#if LIMIT > 2\nint x;\n#endif", "LIMIT"),
    "typedef": ("typedef struct { int x; } point;", "struct S { point *point; };", "point"),
    "alias": ("using id = long;", "void f(id id);", "id"),
    "callback": ("typedef void (CALL *handler)(int);", "void on(handler handler);", "handler"),
    "function": ('extern "C" {\nint add(int a, int b);\n}', "int x = add(1, 2);", "add"),
    "value": ("namespace a::b { enum { low = 0, high }; }", "int f(int x) { return x & a::b::high; }", "high"),
    "made_by_macro": ("DECLARE_ERROR(Timeout, Error)", "void f(const Timeout);", "Timeout"),
    "friend": ("class Pal {};", "class C { friend class Pal; Pal::Style style; };", "Pal"),
    "two_heads": ("#if A\nclass T : U {\n#else\nclass T {\n#endif\n};\nint after();", "int x = after();", "after"),
    "after_nested_enum": ("class A { enum E { e }; int close(); };", "int x = close(0);", ""),
    "member": ("class Bag { int size(); };", "int f(std::string s) { return s.size(); }", ""),
    "parameter": ("void put(const Key & key, int count);", "int f() { return key + count; }", ""),
    "own_variable": ("int count();", "struct S { int count; };", ""),
    "library": ("size_t length(FILE *, std::regex r = 0);", "size_t n = 0; FILE *f; std::regex re;", ""),
    "words": ("class Ghost {};", '/* Ghost */ const char *s = "Ghost";\n#define N "Ghost" // Ghost', ""),
    "namespace": ("namespace app { extern app::A a; }", "namespace app { app::B b; }", ""),
    "template": ("template <class A, class Item> Item first(A);", "Item x;", ""),
}
DEEP = "struct Deep {};"
OTHERS = {
    "announced/part.h": "struct Part { int weight(); };",
    "announced/whole.h": "struct Part;\nstruct Whole { Part &part(); };",
    "announced/user.h": '#include "part.h"\n#include "whole.h"\nint f(Whole w) { return w.part().weight(); }',
    "aliased/cursor.h": "template <class T> class Cursor {};",
    "aliased/names.h": "template <class T> class Cursor;\nusing iterator = Cursor<int>;",
    "aliased/user.h": '#include "cursor.h"\n#include "names.h"\niterator first;',
    "extended/node.h": "struct Node { int depth(); };",
    "extended/print.h": '#include "node.h"\nstd::ostream &operator<<(std::ostream &, const Node &);',
    "extended/body.h": '#include "node.h"\ninline int Node::depth() { return 0; }',
    "extended/user.h": '#include "print.h"\n#include "body.h"\nNode root;',
    "owed/setup.h": "#define WIDE 1",
    "owed/late.h": "#if WIDE\nstruct Late {};\n#endif",
    "owed/user.h": '#include "setup.h"\n#include "late.h"\nLate late;',
    "named/old.h": "DECLARE(Fault)",
    "named/Fault.h": '#include "old.h"\nnamespace b { DECLARE(Fault) }',
    "named/user.h": '#include "Fault.h"\nb::Fault fault;',
    "namesake/app.h": "namespace app { app::Tool make(); }",
    "namesake/user.h": '#include "app.h"\nnamespace app { int x; }',
    "body/Oops.h": "DECLARE(Oops)",
    "body/user_impl.h": "inline void f() { throw Oops(); }",
    "body/user.h": '#include "Oops.h"\nvoid f();\n#ifndef APART\n#include "user_impl.h"\n#endif',
    "far_part/lib.h": DEEP,
    "far_part/user.h": '#include "lib.h"\nvoid f();\n#ifndef APART\n#include <far_part/user.tcc>\n#endif',
    "shell/lib.h": DEEP,
    "shell/user.h": '#include "lib.h"\nnamespace app {}',
    "door/unix.h": "struct Handle {};",
    "door/port.h": '#ifdef UNIX\n#include "unix.h"\n#endif\nstruct Port {};',
    "door/big.h": '#include "port.h"\nstruct Big { Port port; };',
    "door/user.h": '#include "big.h"\nHandle handle;',
    "skipped/deep.h": DEEP,
    "skipped/user.h": '#include "deep.h"\nint x;',
    "skipped/top.h": '#ifdef RARE\n#include "user.h"\n#endif\nDeep deep;',
    "passing/deep.h": DEEP,
    "passing/lib.h": '#include "deep.h"\nstruct Lib { Deep deep; };',
    "passing/user.h": '#include "lib.h"\nDeep deep;',
    "shared/deep.h": DEEP,
    "shared/user.h": '#include "deep.h"\nint x;',
    "shared/mid.h": '#include "user.h"\nDeep one = x;',
    "shared/top.h": '#include "mid.h"\nDeep two = one;',
    "unread/lib.h": '#include "generated.h"\nstruct Lib {};',
    "unread/user.h": '#include "lib.h"\nGenerated generated;',
    "part/lib.h": "struct Lib {};",
    "part/user.h": '#include "lib.h"\nstruct List;\n#include "list.tcc"',
    "ring/lib.h": '#include "user.h"\nstruct Lib {};',
    "ring/user.h": '#include "lib.h"\nint x;',
    "front/user.h": "".join(f'#include "p{number}.h"\n' for number in range(8)) + "P0 start();",
    **{f"front/p{number}.h": f"struct P{number} {{}};" for number in range(8)},
    "front/main.cpp": "".join(f'#include "p{number}.h"\n' for number in range(8)) + "P0 start();",
    "outside/kept.h": "#include <map>\nstruct Kept {};",
    "outside/lib.h": '#include <map>\n#include <set>\n#include <list>\nstruct Lib {};\n#include "lib.tcc"',
    "outside/user.h": '#include "lib.h"\n#include "kept.h"\nKept kept; std::set<int> seen;',
    "fewest/deep.h": DEEP,
    "fewest/lib.h": '#include "deep.h"\nstruct Lib { Deep deep; };',
    "fewest/user.h": '#include "lib.h"\nint x;',
    "fewest/top.h": '#include "user.h"\nLib lib; Deep deep = x;',
    "behind/deep.h": DEEP,
    "behind/user.h": '#include "deep.h"\nint x;',
    "behind/port.h": '#ifndef RARE\n#include "user.h"\n#endif\nint y;',
    "behind/top.h": '#include "port.h"\nDeep deep;',
    "either/lib.h": "struct Token;",
    "either/other.h": "struct Token;",
    "either/user.h": '#include "lib.h"\n#include "other.h"\nToken *token;',
    "explained/lib.h": "struct Piece { int area(); };",
    "explained/box.h": "struct Piece;\nstruct Box { int area(); };",
    "explained/user.h": '#include "lib.h"\n#include "box.h"\nint f(Box box) { return box.area(); }',
    "linkage/lib.h": "struct Lib {};",
    "linkage/user.h": 'extern "C" {\n#include "lib.h"\nint x;\n}',
    "clash/time.h": "struct Clock {};",
    "clash/user.h": "#include <time.h>\ntime_t now;",
    "many/lib.h": "int a(); int b(); int c(); int d(); int e();",
    "many/user.h": '#include "lib.h"\nint x = e() +\nd() + c() +\nb() + a();',
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    files = dict(OTHERS)
    for case, (lib, user, _) in NAMES.items():
        files |= {f"{case}/lib.h": lib, f"{case}/user.h": f'#include "lib.h"\n{user}'}
    folder = tmp_path_factory.mktemp("kinds")
    sources = write(folder / "sources", {path: f"{text}\n" for path, text in files.items()})
    return load(run_doxygen(folder, sources=sources, EXTRACT_ALL="YES", SOURCE_BROWSER="YES", HAVE_DOT="NO"))[0]


def purpose(graph, case, included="lib.h", includer="user.h"):
    indexed = IndexedGraph(graph)
    node = {file.path: node for node, file in enumerate(indexed.files)}
    return uses(indexed).purpose((node[f"{case}/{includer}"], node[f"{case}/{included}"]))


def edit_of(graph, case):
    """What to include instead, what dependants need, and the lines saved."""
    indexed = IndexedGraph(graph)
    name = [file.name for file in indexed.files]
    (edit,) = (edit for edit in edits(indexed) if indexed.files[edit.edge[0]].path == f"{case}/user.h")
    return [name[node] for node in edit.instead], [(name[a], name[b]) for a, b in edit.dependants_need], edit.lines


@pytest.mark.parametrize("case", NAMES)
def test_names(graph, case):
    found, names = purpose(graph, case), NAMES[case][2].split()
    # A name that the file declares in one place may be another file's in the next.
    without_names = "unknown" if case == "own_variable" else "none_seen"
    assert (found.kind, [name.text for name in found.names]) == ("used" if names else without_names, names)


@pytest.mark.parametrize(
    ("case", "included", "name", "line"),
    [
        ("extended", "print.h", "Node", 3),
        ("extended", "body.h", "Node", 3),
        ("named", "Fault.h", "Fault", 2),
    ],
)
def test_uses_that_no_plain_definition_shows(graph, case, included, name, line):
    found = purpose(graph, case, included)
    assert (found.kind, found.names[0].text, found.names[0].line) == ("used", name, line)


@pytest.mark.parametrize(
    ("case", "included", "why"),
    [
        ("announced", "part.h", "shared name"),
        ("explained", "lib.h", "shared name"),
        ("aliased", "cursor.h", "unnamed"),
        ("owed", "setup.h", "unnamed"),
        ("body", "Oops.h", "unnamed"),
        ("unread", "lib.h", "hidden"),
        ("part", "lib.h", "unseen part"),
        ("far_part", "lib.h", "unseen part"),
        ("shell", "lib.h", "umbrella"),
        ("ring", "lib.h", "cycle"),
        ("front", "p1.h", "umbrella"),
        ("clash", "time.h", "external"),
    ],
)
def test_unknown(graph, case, included, why):
    found = purpose(graph, case, included)
    assert (found.kind, found.why) == ("unknown", why)


def test_nothing_is_said_of_an_include_that_brings_unseen_code(graph):
    for unseen in ({"lines": None}, {"gaps": (Gap("pictures"),)}):
        files = tuple(file._replace(**unseen) if file.path == "passing/deep.h" else file for file in graph.files)
        assert purpose(replace(graph, files=files), "passing").why == "hidden"
    guessed = tuple(include._replace(evidence="likely") for include in graph.includes)
    assert purpose(replace(graph, includes=guessed), "member").why == "hidden"


def test_nothing_is_said_where_the_includer_was_not_read(graph):
    assert purpose(replace(graph, uses=()), "member").why == "no listing"


@pytest.mark.parametrize(
    "include",
    [
        ("either", "lib.h"),
        ("either", "other.h"),
        ("linkage",),
        ("front", "p1.h", "main.cpp"),
        ("namesake", "app.h"),
    ],
)
def test_no_use_is_seen(graph, include):
    assert purpose(graph, *include).kind == "none_seen"


def test_only_external_headers_that_would_be_lost_and_are_needed_are_put_instead(graph):
    assert edit_of(graph, "outside") == (["set"], [], 5)


def test_a_dependant_adds_as_few_includes_as_will_do(graph):
    assert edit_of(graph, "fewest") == ([], [("top.h", "lib.h")], 3)


def test_a_dependant_behind_a_followed_if_gets_its_include_under_that_if(graph):
    assert edit_of(graph, "behind") == ([], [("port.h", "deep.h")], 1)


def test_an_edit_is_uncertain_if_dependants_may_be_missing(graph):
    for known in (True, False):
        files = tuple(file._replace(dependants_complete=known, gaps=()) for file in graph.files)
        assert {edit.certain for edit in edits(IndexedGraph(replace(graph, files=files)))} == {known}


def test_the_first_names_are_kept_and_the_rest_counted(graph):
    found = purpose(graph, "many")
    assert ([(name.text, name.line) for name in found.names], found.more) == (
        [("e", 2), ("c", 3), ("d", 3), ("a", 4)],
        1,
    )


def test_a_file_under_an_if_is_had_through_its_includer(graph):
    assert edit_of(graph, "door") == (["port.h"], [], 2)


def test_a_dependant_behind_a_skipped_include_is_remembered(graph):
    assert edit_of(graph, "skipped") == ([], [("top.h", "deep.h")], 1)


def test_one_added_include_serves_the_dependants_above_it(graph):
    assert edit_of(graph, "shared") == ([], [("mid.h", "deep.h")], 1)


def test_an_edit_that_saves_nothing_is_not_suggested(graph):
    found = edits(IndexedGraph(graph))
    assert try_first([found[0], found[1]._replace(lines=0)]) == found[:1]


def test_what_an_excluded_file_gives_is_still_needed(graph):
    assert purpose(graph, "passing").kind == "passes_on"
    found = purpose(select(graph, Selection(exclude=["passing/deep.h"]), []), "passing")
    assert (found.kind, [name.text for name in found.names]) == ("used", ["Deep"])
