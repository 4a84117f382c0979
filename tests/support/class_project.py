"""A small project that gets every kind of class, call and group graph from Doxygen."""

from itertools import pairwise

from tests.support.cli import write
from tests.support.doxygen import run_doxygen

LONG_NAME = "Very" + "LongName" * 17
TAG_URL = "https://example.invalid/clay"
# Each has a long chain and a wide fan, so it fits neither upright nor turned.
_STEPS = [f"step_number_{n}_of_the_firing" for n in range(10)]
_WIDE_CALLS = "".join(f"void {step}() {{ {earlier}(); }}\n" for earlier, step in pairwise(["brûler", *_STEPS]))
_WIDE_CALLS += "".join(f"void check_{step}() {{}}\n" for step in _STEPS)
_WIDE_CALLS += f"void fire() {{ {_STEPS[-1]}(); {' '.join(f'check_{step}();' for step in _STEPS)} }}\n"
_SHELVES = [f"ShelfNumber{n}OfTheStack" for n in range(7)]
_WIDE_CLASS = "".join(
    f"struct {shelf} {{ {below} *below, *spare; }};\n" for below, shelf in pairwise(["Unknown", *_SHELVES])
)
_WIDE_CLASS += f"struct Stack : {', '.join(f'UndocumentedBase{n}' for n in range(12))} {{ {_SHELVES[-1]} top; }};\n"
SOURCES = {
    "groups.h": """/** @defgroup core Core & "more" */
/** @defgroup leaf Leaf
    @ingroup core */
/** @defgroup other Other */
/** @file
    @ingroup core other */
/** @ingroup core other */
namespace both {}
/** @page guide Guide
    @ingroup core other */
/** @brief The base of all.
    @ingroup core other */
struct Base {};
""",
    "classes.h": f"""#include "groups.h"
struct Guarded {{}};
struct Hidden {{}};
template <class T> struct Box {{ T held; }};
template <char C> struct Sign {{}};
struct Émail {{}};
/** @ingroup leaf */
struct Oven : Base, protected Guarded, private Hidden, Clay, Unknown {{
  Box<int> box;
  Guarded *a_member_with_a_name_so_long_that_it_has_to_wrap, second;
  Oven *next;
  Émail glaçure;
}};
struct Signs : Sign<'"'>, Sign<'\\\\'>, Sign<'&'>, Box<Box<const char *>> {{}};
struct Implied : Oven, Base {{}};
struct {LONG_NAME} : Hidden {{ Guarded part; }};
"""
    + _WIDE_CLASS,
    "calls.cpp": """void heat(int) {}
void heat(double) {}
int count(int n) { return n ? count(n - 1) : 0; }
struct Dial {
  bool operator<(Dial) { heat(1); }
  bool operator>>(Dial) { count(1); }
  bool operator&(Dial) { count(2); }
};
int operator""_deg(const char *) { count(3); }
void brûler() { count(4); }
"""
    + _WIDE_CALLS,
}


def callers(count):
    """One file, whose page has a call graph for each of `count` functions."""
    helpers = "".join(f"void helper{n}() {{ {f'helper{n - 1}();' * bool(n % 3)} }}\n" for n in range(12))
    tasks = "".join(f"void task{n}() {{ helper{n % 12}(); helper{n // 12 % 12}(); }}\n" for n in range(count))
    return {"helpers.h": helpers, "tasks.cpp": f'#include "helpers.h"\n{tasks}'}


def document_classes(folder, program="doxygen", sources=SOURCES, **options):
    tags = "<tagfile><compound kind='class'><name>Clay</name><filename>classClay.html</filename></compound></tagfile>"
    write(folder, {"clay.tag": tags})
    settings = dict.fromkeys(("EXTRACT_ALL", "CALL_GRAPH", "CALLER_GRAPH", "TEMPLATE_RELATIONS"), "YES")
    settings |= dict.fromkeys(("DOT_CLEANUP", "HIDE_UNDOC_RELATIONS", "SEARCHENGINE"), "NO")
    settings |= {"DOT_IMAGE_FORMAT": "svg", "DOT_MULTI_TARGETS": "YES", "EXTRACT_PRIVATE": "YES"}
    settings |= {"TAGFILES": f"../clay.tag={TAG_URL}"}
    return run_doxygen(folder, program, write(folder / "sources", sources), **settings | options)
