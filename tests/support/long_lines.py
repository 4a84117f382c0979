"""Seeded texts with one very long line, of the kind on which a careless pattern takes quadratic time."""

_C_SIGNS = r"""a A _ 1 ( ) < > [ ] { } ; , : :: = * & " ' \ / /* */ // # ## . ! || @file R"( [[ {} () A( template<"""
_C_KEYWORDS = "class struct enum typedef using namespace extern operator const static inline import defined"
_C_DIRECTIVES = "#if #define #include #else #endif #undef #error #pragma __attribute__ __has_include("
C_PIECES = [
    *_C_SIGNS.split(),
    *_C_KEYWORDS.split(),
    *_C_DIRECTIVES.split(),
    *(" ", " ", " ", "\n", "\\\n", "IWYU pragma:"),
]
_HTML_SIGNS = '< > " / = & a 1 # <a <p> <div </div> <map <area <img <code> <li <!-- href=" #include #if &quot; -> ['
HTML_PIECES = [
    *_HTML_SIGNS.split(),
    *('<div class="center">', '<div class="contents">', '<div class="textblock">', '<span class="stringliteral">'),
    *('<span class="comment">', '<a name="l00001"></a>', 'name="l1"', 'class="dynheader', " ", " ", "\n"),
]
# Each of these once took quadratic time.
KNOWN_SLOW = ["[", "{}", "struct ", "typedef", "operator ", "const ", "<#include", "#if ", "__has_include", ".1", "*"]


def long_line(chance, pieces, length, unit=None):
    """A start, one unit over and over, and an end."""
    between = chance.choice(["", " "])

    def some(least, most):
        return "".join(piece + between for piece in chance.choices(pieces, k=chance.randint(least, most)))

    unit = unit or some(1, 3)
    return some(0, 3) + unit * (length // len(unit)) + some(0, 2)
