"""Includes that must stay though no name shows it, and those that may go. Each case is a project of its own."""

from pathlib import Path

import pytest

from tests.advice.projects import command, database, hotspots, project, suggested
from tests.support.cli import build, run
from tests.support.pages import words

EDGE = "main.cc", "side.h"
COIN = "struct Coin { int worth; operator int() const { return worth; } };\nCoin mint();\n"
TRAIT = (
    COIN + "template <class T> struct Rank { enum { n = 1 }; };\ntemplate <class T> int rank(T) { return Rank<T>::n; }"
)
CALL = COIN + "template <class T> int show(T) { return 1; }\ntemplate <class T> int print(T t) { return show(t); }"
BOX = "template <class T> struct Box { T held; Box(T t) : held(t) {} int size() { return sizeof held; } };"
HOOK = "int enrol();\nstruct Hook { Hook(); Hook(int); Hook(const char *); Hook(int (*)()); };\nconst int slot = 2;"
RECORD = "struct Record { char tag; int value; };"
BASE = '#include "base.h"\n'

# The code of side.h, of base.h, and of main.cc, which includes the two in that order.
NEEDED = {
    "specialisation": (BASE + "template <> struct Rank<Coin> { enum { n = 2 }; };", TRAIT, "int x = rank(mint());"),
    "partial specialisation": (
        BASE + "template <class T> struct Rank<T *> { enum { n = 2 }; };",
        TRAIT,
        'int x = rank("");',
    ),
    "specialisation that names its own type": (
        BASE + "struct Tag {};\ntemplate <> inline int show<Coin>(Coin) { return sizeof(Tag) + 1; }",
        CALL,
        "int x = print(mint());",
    ),
    "specialisation with a parameter named as its own type": (
        BASE + "struct T {};\ntemplate <class T> struct Rank<T *> { enum { n = 2 }; };",
        TRAIT,
        'int x = rank("");',
    ),
    "specialised member": (
        BASE + "template <> inline int Box<int>::size() { return 0; }",
        BOX,
        "int x = Box<int>(1).size();",
    ),
    "specialised variable": (
        BASE + "template <> constexpr int width<int> = 2;",
        "template <class T> constexpr int width = 1;",
        "int x = width<int>;",
    ),
    "partly specialised variable": (
        BASE + "template <class T> constexpr int width<T *> = 2;",
        "template <class T> constexpr int width = 1;",
        "int x = width<int *>;",
    ),
    "std::hash": (
        BASE + "namespace std { template <> struct hash<Coin> { size_t operator()(Coin) const { return 1; } }; }",
        "#include <functional>\n" + COIN + "template <class T> int digest(T t) { return std::hash<T>()(t); }",
        "int x = digest(mint());",
    ),
    "specialisation by a macro": (
        BASE + "RANKED(Coin)",
        TRAIT + "\n#define RANKED(T) template <> struct Rank<T> { enum { n = 2 }; };",
        "int x = rank(mint());",
    ),
    "explicit instantiation": (BASE + "template struct Box<int>;", BOX, "Box<char> box('a');"),
    "extern template": (BASE + "extern template struct Box<int>;", BOX, "int (Box<int>::*x)() = &Box<int>::size;"),
    "deduction guide": (BASE + "Box(char) -> Box<long>;", BOX, "int x = Box('a').size();"),
    "explicit deduction guide": (BASE + "explicit Box(char) -> Box<long>;", BOX, "int x = Box('a').size();"),
    "operator": (BASE + "inline int operator+(Coin, int) { return 0; }", COIN, "int x = mint() + 1;"),
    "operator template": (
        BASE + "template <class T> int operator-(Coin, T) { return 0; }",
        COIN,
        "int x = mint() - 1;",
    ),
    "operator on a type made implicitly": (
        BASE + "struct Any { Any(Plain); };\nbool operator!(Any);",
        "struct Plain {};\nPlain plain();",
        "bool x = !plain();",
    ),
    "operator new": (
        "inline void *operator new(decltype(sizeof 0)) { static char pool[9]; return pool; }",
        "typedef int Cell;",
        "Cell *x = new Cell;",
    ),
    "literal operator": (
        'constexpr int operator""_kb(unsigned long long n) { return n * 1024; }',
        "typedef int Size;",
        "Size x = 4_kb;",
    ),
    "overload found by its argument": (BASE + "inline int show(Coin) { return 2; }", CALL, "int x = print(mint());"),
    "hook that no other file declares": (
        BASE + "inline int describe(Coin) { return 2; }",
        COIN + "template <class T> int print(T t) { return describe(t); }",
        "int x = print(mint());",
    ),
    "overload of a library's function": (
        BASE + "inline int abs(Coin) { return 2; }",
        "#include <stdlib.h>\n" + COIN + "template <class T> int size(T t) { return abs(t); }",
        "int x = size(mint());",
    ),
    "range for": (
        BASE + "int *begin(Coin);\nint *end(Coin);",
        COIN,
        "int f() { for (int x : mint()) return x; return 0; }",
    ),
    "complete type": ("struct Coin { ~Coin(); };", "struct Coin;\nCoin *mint();", "void f() { delete mint(); }"),
    "complete type, declared in passing": (
        "struct Coin { ~Coin(); };",
        "struct Coin *mint();",
        "void f() { delete mint(); }",
    ),
    "complete type behind a typedef": (
        "struct coin { int worth; };",
        "typedef struct coin coin_t;\ncoin_t *mint();",
        "int x = mint()->worth;",
    ),
    "complete nested type": (
        BASE + "struct Bank::Vault { ~Vault(); };",
        "struct Bank { struct Vault; Vault *open(); };",
        "void f(Bank b) { delete b.open(); }",
    ),
    "base class": (
        BASE + "struct Coin : Metal {};",
        "struct Metal {};\nstruct Coin;\nCoin *mint();\nint f(void *);\nint f(Metal *);",
        "int x = f(mint());",
    ),
    "member defined apart": (
        BASE + "inline int Bank::sum() { return 1; }",
        "struct Bank { int sum(); };\nBank bank();",
        "int x = bank().sum();",
    ),
    "default argument": (
        "int pay(int sum = 3);",
        "int pay(int sum);\ninline int buy() { return pay(); }",
        "int x = buy();",
    ),
    **{
        f"object: {line}": (BASE + line, HOOK, "int x = enrol();")
        for line in [
            "static const int joined = enrol();",
            "static const int joined{enrol()};",
            "static Hook hook;",
            "static Hook hook(enrol);",
            "Hook hook(slot);",
            'Hook hook("name");',
            "inline Hook hook(slot);",
            "namespace { const Hook hook = 1; }",
            "static struct Joiner { Joiner() { enrol(); } } joiner;",
            "struct Joiner { Joiner() { enrol(); } } joiner{};",
            "struct Joiner { static inline int joined = enrol(); };",
            "struct Joiner { static inline Hook hook{enrol()}; };",
            "struct Joiner { static inline Hook hook = Hook(1); };",
            "static const bool joined = [] { return enrol() > 0; }();",
            "extern const int version = 3;",
            'extern "C" { int counter; }',
            "int helper() { return 1; }",
            "__attribute__((constructor)) static void start() { enrol(); }",
            "static inline void __attribute__((destructor)) stop() { enrol(); }",
            "[[gnu::constructor]] static void start() { enrol(); }",
            "#define AT_START __attribute__((constructor))\nAT_START static void start() { enrol(); }",
            "#define JOIN(n) static Hook hook_##n(n)\nJOIN(1);",
            "#define join(n) static Hook hook_##n(n)\njoin(slot);",
            "#define JOIN(n) static Hook hook_##n(n)\n#define JOIN_ONE JOIN(1)\nJOIN_ONE;",
            'asm(".globl marker\\nmarker:");',
        ]
    },
    "using-directive": ("namespace app {}\nusing namespace app;", "namespace app { struct Tool {}; }", "Tool tool;"),
    "using-declaration": ("#include <utility>\nusing std::pair;", "typedef int Size;", "pair<Size, int> x;"),
    "NDEBUG": ("#define NDEBUG", "#include <cassert>\nint ok();", "void f() { assert(ok()); }"),
    "guarded NDEBUG": (
        "#ifndef NDEBUG\n#define NDEBUG\n#endif",
        "#include <cassert>\nint ok();",
        "void f() { assert(ok()); }",
    ),
    "_GNU_SOURCE": ("#define _GNU_SOURCE 1", "#include <cassert>\n" + RECORD, "Record x;"),
    "guarded _GLIBCXX_ASSERTIONS": (
        "#ifndef _GLIBCXX_ASSERTIONS\n#define _GLIBCXX_ASSERTIONS\n#endif",
        "#include <array>\ntypedef std::array<int, 2> Pair;",
        "int f(Pair p, int i) { return p[i]; }",
    ),
    "macro that another library tests": (
        "#define PCRE2_CODE_UNIT_WIDTH 8",
        "#include <pcre2.h>\n" + RECORD,
        "Record x;",
    ),
    "macro that a later header tests": (
        "#define WIDE",
        "#ifdef WIDE\ntypedef long Size;\n#else\ntypedef int Size;\n#endif",
        "Size x;",
    ),
    "macro that a later header defaults": (
        "#define ROOM 9",
        "#ifndef ROOM\n#define ROOM 1\n#endif\nstruct Hall { int seats[ROOM]; };",
        "Hall x;",
    ),
    "macro that the includer tests": ("#define WIDE", RECORD, "Record x;\n#ifdef WIDE\nint y;\n#endif"),
    "macro that the includer defaults": (
        "#define ROOM 9",
        RECORD,
        "#ifndef ROOM\n#define ROOM 1\n#endif\nRecord x[ROOM];",
    ),
    "macro that renames a function": (
        "#define pay pay_twice",
        "int pay();\ninline int buy() { return pay(); }",
        "int x = buy();",
    ),
    "macro that renames a member": (
        "#define tag value",
        "struct Other {};",
        "template <class T> int f(T t, Other) { return t.tag; }\nstruct R { int value; };\nint x = f(R(), Other());",
    ),
    "macro that renames a definition": ("#define start app_start", RECORD, "int start(Record) { return 0; }"),
    "macro that renames a keyword": (
        "#define private public",
        "class Safe { private: int code; };",
        "int f(Safe s) { return s.code; }",
    ),
    "macro in another's body": ("#define STEP 2", "#define NEXT(n) ((n) + STEP)", "int x = NEXT(1);"),
    "#undef": (BASE + "#undef FAST", "#define FAST\n" + RECORD, "Record r;\n#ifdef FAST\nint x;\n#endif"),
    "#pragma pack": ("#pragma pack(1)", RECORD, "int x = sizeof(Record);"),
    "#pragma visibility": ("#pragma GCC visibility push(hidden)", RECORD, "Record x;"),
    "#pragma that silences a warning": (
        '#pragma GCC diagnostic ignored "-Wunused-variable"',
        RECORD,
        "static Record x;",
    ),
    "_Pragma": ('_Pragma("pack(1)")', RECORD, "int x = sizeof(Record);"),
    "_Pragma in a macro": ('#define PACKED _Pragma("pack(1)")\nPACKED', RECORD, "int x = sizeof(Record);"),
    "pasted suffix": ("struct CoinData { int n; };", "#define DATA(C) C##Data data\nstruct Coin {};", "DATA(Coin);"),
    "pasted prefix": ("int on_open();", "#define HANDLE(e) on_##e()", "int x = HANDLE(open);"),
    "pasted in two steps": (
        "int on_open();",
        "#define GLUE(a, b) a##b\n#define HANDLE(e) GLUE(on_, e)()",
        "int x = HANDLE(open);",
    ),
    "pasted number": ("#define PICK_2 7", "#define PICK(n) PICK_##n", "int x = PICK(2);"),
    "pasted from a list": (
        "int on_open();\nint on_shut();",
        "#define EVENTS(X) X(open) X(shut)",
        "#define CALL(e) on_##e() +\nint x = EVENTS(CALL) 0;",
    ),
    "always_keep": ("// IWYU pragma: always_keep\nstruct Side {};", RECORD, "Record x;"),
}
SPARE = {
    "class": "class Side final { public: Side(); int size() const { return 1; } bool operator<(Side); };",
    "functions": "int side(int n, const char *name);\nstatic inline int twice(int n) { return n * 2; }",
    "C linkage": (
        '#ifdef __cplusplus\nextern "C" {\n#endif\nextern int side_count;\n'
        "void side(void);\n#ifdef __cplusplus\n}\n#endif"
    ),
    "template": "namespace a::b { template <class T, int N = 2> struct Side { T n[N]; }; }",
    "constants": 'const int most = 3;\nconstexpr double half = 0.5;\nstatic const char name[] = "side";',
    "enums and aliases": "enum class Side : char { left };\ntypedef void (*Turn)(Side);\nusing Count = long;",
    "macros": "#define SIDE_MOST 3\n#define SIDE_TWICE(x) \\\n  ((x) * 2)",
    "operator of its own type": "struct Side {};\nbool operator==(const Side &a, const Side &b);",
    "hazards in comments and strings": '// #pragma pack(1)\n/* static int n = f(); */\n#define SIDE_HELP "#undef A"',
}


def advice(side, base, main, head='#include "side.h"\n' + BASE):
    project({"side.h": side, "base.h": base, "main.cc": head + main})
    return hotspots()


@pytest.mark.parametrize("case", NEEDED)
def test_what_acts_without_being_named_is_not_suggested(case):
    found = advice(*NEEDED[case])
    entry = found["includes"][EDGE]
    assert entry["use"] in ("used", "unknown") and EDGE not in suggested(found)
    assert entry["use"] != "unknown" or entry["reason"]


@pytest.mark.parametrize("case", SPARE)
def test_a_plainly_spare_include_is_suggested(case):
    assert suggested(advice(SPARE[case], RECORD, "Record x;")) == [EDGE]


def test_a_library_header_that_acts_by_itself_stays():
    entry = advice("#include <iostream>\n#include <regex>\nint side();", RECORD, "Record x;")["includes"][EDGE]
    assert entry["instead"] == ["<iostream>"]


def test_a_guard_is_no_macro_for_a_library():
    assert suggested(advice(b"#ifndef _SIDE_H\n#define _SIDE_H\nint side();\n#endif\n", RECORD, "Record x;")) == [EDGE]


def test_the_reason_names_the_lost_file_and_the_line():
    project({"deep.h": "struct Deep {};\n\n#pragma pack(1)"})
    entry = advice('#include "deep.h"\nstruct Side { Deep deep; };', RECORD, "Record x;")["includes"][EDGE]
    assert (entry["use"], entry["reason"]) == ("unknown", "deep.h:4 has a #pragma")


@pytest.mark.parametrize(
    "files",
    [
        {"side.h": "double half(int);", "main.c": '#include "side.h"\nint f(void) { return half(3); }'},
        {
            "side.h": "int run(void);",
            "main.c": '#include "side.h"\nint f(void) { int (*go)(void) = run; return go(); }',
        },
        {
            "side.h": "extern int level;",
            "main.c": '#include "side.h"\nint f(void) { return 2 * level; }\nint g(int level) { return level; }',
        },
        {
            "side.h": "int count(void);",
            "main.c": '#include "side.h"\nstruct s { int count; };\nint f(void) { return count(); }',
        },
        {
            "side.h": '__attribute__((visibility("hidden"))) int run(void);',
            "main.c": '#include "side.h"\nint run(void) { return 0; }',
        },
        {"side.h": b"ITEM(red)\nITEM(green)\n", "main.c": '#define ITEM(n) int n;\n#include "side.h"\nint last;'},
        {"side.h": b"red, green,\n", "main.c": 'enum {\n#include "side.h"\nlast };'},
        {"side.h": "int tentative;", "main.c": '#include "side.h"\nint last;'},
    ],
    ids=["prototype", "function pointer", "also a parameter", "also a member", "attribute", "list", "rows", "variable"],
)
def test_what_c_needs_is_not_suggested(files):
    project(files)
    assert suggested(hotspots()) == []


@pytest.mark.parametrize(
    ("head", "spare"),
    [
        ("#include {side}  // IWYU pragma: keep\n#include {other}", ["other.h"]),
        ("#include {side}  /* IWYU pragma: keep */\n#include {other}", ["other.h"]),
        ("#include {other}\n#include {side}  // for the tests; IWYU pragma: keep", ["other.h"]),
        ("#include {side}  // IWYU pragma: export\n#include {other}", ["other.h"]),
        ("#include {side}  // IWYU pragma: associated\n#include {other}", ["other.h"]),
        ("// IWYU pragma: begin_keep\n#include {side}\n// IWYU pragma: end_keep\n#include {other}", ["other.h"]),
        (
            "/* IWYU pragma: begin_exports */\n#include {side}\n/* IWYU pragma: end_exports */\n#include {other}",
            ["other.h"],
        ),
        ("// IWYU pragma: begin_keep\n#include {side}\n#include {other}\n// IWYU pragma: end_keep", []),
        ("#include {side}  // IWYU pragma: keep\r\n#include {other}\r", ["other.h"]),
        ("#include {side}  // keep\n#include {other}", ["other.h", "side.h"]),
    ],
)
def test_pragmas_keep_only_the_includes_that_they_mark(head, spare):
    main = head.format(side='"side.h"', other='"other.h"') + "\nint x;"
    project({"side.h": "struct Side {};", "other.h": "struct Other {};", "main.cc": main})
    assert sorted(header for _, header in suggested(hotspots())) == spare


@pytest.mark.parametrize("name", ["stdafx.h", "StdAfx.h", "pch.h", "app_pch.h", "precompiled.h", "precomp.h"])
def test_a_precompiled_header_is_known_by_its_name(name):
    project({name: '#include "base.h"\nint common();', "base.h": RECORD, "main.cc": f'#include "{name}"\nRecord x;'})
    assert suggested(hotspots()) == []


@pytest.mark.parametrize(
    ("compiler", "flags"),
    [
        ("cl.exe", ["/Yucommon.h"]),
        ("cl.exe", ["/Yccommon.h"]),
        ("g++", ["-include", "../common.h"]),
        ("clang++", ["-include-pch", "../common.h.pch"]),
    ],
)
def test_a_precompiled_header_is_known_by_its_flag(compiler, flags):
    project({"common.h": "int common();", "main.cc": '#include "common.h"\nint x;'})
    database(command("main.cc", *flags, compiler=compiler))
    assert suggested(hotspots(".", "-p", "build")) == []


def umbrella(part, main='#include "whole.h"\nPart part;', **more):
    whole = '#define IN_WHOLE\n#include "part.h"\n#include "rest.h"\nstruct Whole { Part p; Rest r; };'
    project(
        {"whole.h": whole, "part.h": part + "\nstruct Part {};", "rest.h": "struct Rest {};", "main.cc": main} | more
    )
    return hotspots()


PRIVATE = [
    '#ifndef IN_WHOLE\n#error "Include whole.h"\n#endif',
    "#if !defined(IN_WHOLE) && !defined(BUILDING)\n#  error Include whole.h\n#endif",
    "#ifndef IN_WHOLE  /* set by whole.h */\n// No other way works.\n#error Include whole.h\n#endif",
    "#ifdef IN_WHOLE\n#else\n#error Include whole.h\n#endif",
    "#if !IN_WHOLE_SET\n#error Include whole.h\n#endif",
    '// IWYU pragma: private, include "whole.h"',
    "// IWYU pragma: private",
]


@pytest.mark.parametrize("part", PRIVATE)
def test_a_private_header_is_not_put_in_place_of_its_public_one(part):
    whole = '#define IN_WHOLE\n#define IN_WHOLE_SET 1\n#include "part.h"\nstruct Whole { Part p; };'
    assert suggested(umbrella(part, **{"whole.h": whole})) == []


@pytest.mark.parametrize("part", [PRIVATE[0], *PRIVATE[-2:]])
@pytest.mark.parametrize("user", ["main.cc", "middle.h"])
def test_no_edit_adds_a_private_header(part, user):
    files = {
        "big.h": '#include "whole.h"\nstruct Big { Whole w; };',
        "middle.h": '#include "big.h"\nstruct Middle { ' + "Part p; " * (user == "middle.h") + "};",
    }
    found = umbrella(part, '#include "middle.h"\nMiddle m;\n' + "Part p;" * (user == "main.cc"), **files)
    changes = [change for ends in suggested(found) for change in found["includes"][ends]["changes"]]
    assert '"part.h"' not in [name for change in changes for name in change["add"]]


def test_an_exported_header_counts_as_its_includer():
    whole = '#include "part.h"  // IWYU pragma: export\nstruct Whole {};'
    assert suggested(umbrella("", **{"whole.h": whole})) == []


def test_the_setting_private():
    assert suggested(umbrella("")) == [("main.cc", "whole.h")]
    project({"includemap.toml": '[private]\n"whole.h" = ["p*.h"]'})
    assert suggested(hotspots()) == []


def test_the_setting_keep():
    project({"log/trace.h": "int trace();", "other.h": "int other();", "includemap.toml": 'keep = ["log/**"]'})
    project({"main.cc": '#include "log/trace.h"\n#include "other.h"\nint x;'})
    found = hotspots()
    assert suggested(found) == [("main.cc", "other.h")]
    assert "settings" in found["includes"]["main.cc", "log/trace.h"]["reason"]


def test_a_kept_header_is_not_lost_with_another():
    project({"trace.h": "int trace();", "includemap.toml": 'keep = ["trace.h"]'})
    assert suggested(advice('#include "trace.h"\nint side();', RECORD, "Record x;")) == []


@pytest.mark.parametrize(
    ("setting", "status", "said"),
    [
        ('keep = ["absent.h"]', 0, "absent.h"),
        ("keep = 3", 2, "keep"),
        ('private = ["side.h"]', 2, "[private]"),
        ('[private]\n"absent.h" = ["side.h"]', 0, "absent.h"),
    ],
)
def test_a_mistaken_setting_is_pointed_out(setting, status, said):
    project({"side.h": "int side();", "includemap.toml": setting})
    assert said in run("hotspots", "-i", ".", status=status).stderr


@pytest.mark.parametrize(("folder", "public"), [("include/app", True), ("lib/include", True), ("src", False)])
def test_a_public_header_is_said_to_be(folder, public):
    top = project(
        {f"{folder}/api.h": '#include "side.h"\nint api();', f"{folder}/side.h": "int side();", "main.c": "int x;"},
        "code",
    )
    assert hotspots(top)["includes"][f"{folder}/api.h", f"{folder}/side.h"]["public"] == public
    page = words(build(Path("site"), top) / "hotspots.html", "//ul[@class='edits']")
    assert ("public header" in run("hotspots", "-i", top).stdout) == ("public header" in page) == public


@pytest.mark.parametrize(
    ("side", "main", "cited"),
    [
        ("struct Side {};", '// Side\nconst char *s = "Side";\n/*\n*/ Side side;', [("Side", 6)]),
        ("#define MOST 2", "#define TWICE \\\n  (MOST * 2)\nint x = TWICE;", [("MOST", 4)]),
        ("struct Side {};", 'auto s = R"(\nSide\n)";\nSide side;', [("Side", 6)]),
        ("int depth();", "int f(Record r) { return r.depth; }\nint x = depth();", [("depth", 4)]),
        ("int begin(int);", "int f(Record r) { return r.begin() + std::begin(r) + Record::begin(); }", []),
        ("struct Range { int begin(); };", "int f(Record r) { return r.begin(); }", []),
    ],
)
def test_the_evidence_for_a_use_is_spelled_on_its_line(side, main, cited):
    entry = advice(side, "struct Record { int depth; static int begin(); };", main)["includes"][EDGE]
    assert [(name["name"], name["line"]) for name in entry["names"]] == cited
    assert (entry["use"] == "used") == bool(cited)


@pytest.mark.parametrize(
    ("big", "small", "added"),
    [
        ('"lib/big.h"', '"lib/small.h"', '"lib/small.h"'),
        ('"lib/big.h"', '"small.h"', '"lib/small.h"'),
        ("<lib/big.h>", '"small.h"', "<lib/small.h>"),
        ("<lib/big.h>", '"lib/small.h"', "<lib/small.h>"),
        ('"big.h"', '"small.h"', '"small.h"'),
        ('"big.h"', "<lib/small.h>", '"small.h"'),
        ('"../include/lib/big.h"', '"small.h"', '"../include/lib/small.h"'),
    ],
)
def test_an_added_include_is_spelled_as_the_file_spells_its_others(big, small, added):
    project(
        {
            "include/lib/big.h": f"#include {small}\nstruct Big {{ struct Small s; }};",
            "include/lib/small.h": "struct Small { int n; };",
            "src/main.c": f"#include {big}\nstruct Small s;",
        }
    )
    database(command("src/main.c", "-I../include", "-I../include/lib"))
    (change,) = hotspots(".", "-p", "build")["includes"]["src/main.c", "include/lib/big.h"]["changes"]
    assert change == {"file": "src/main.c", "line": 1, "remove": big, "add": [added]}


def test_a_header_of_c_that_came_under_an_if_is_not_put_instead():
    sized = "#ifdef HAVE_STDINT\n#include <stdint.h>\n#endif\nint sized(void);"
    project({"sized.h": sized, "main.c": '#include "sized.h"\nuintptr_t x;'})
    database(command("main.c", "-DHAVE_STDINT"))
    found = hotspots(".", "-p", "build")
    assert suggested(found) == []
    assert "only a compiler can tell" in found["includes"]["main.c", "sized.h"]["reason"]


def test_an_added_include_is_not_spelled_so_that_a_neighbour_is_found_instead():
    project(
        {
            "include/big.h": '#include "small.h"\nstruct Big { struct Small s; };',
            "include/small.h": "struct Small { int n; };",
            "src/small.h": "struct Other { int n; };",
            "src/main.c": '#include "big.h"\nstruct Small s;',
        }
    )
    database(command("src/main.c", "-I../include"))
    (change,) = hotspots(".", "-p", "build")["includes"]["src/main.c", "include/big.h"]["changes"]
    assert change["add"] == ['"../include/small.h"']
