"""What people paste to name a file. The command line and the browser must find the same one."""

PROJECT = {
    "zypp/Resolver.h": ["zypp/Rel.h", "zypp/base/util.h", "zypp/sat/util.h", "<time.h>", "<sys/types.h>"],
    "zypp/Rel.h": ["zypp/XRel.h", "zypp/time.h", "zypp/e\u0301mail.h", "zypp/a(1)"],
    "top.cc": ["zypp/Resolver.h"],
}
FOUND = {
    **dict.fromkeys(
        (
            *("Rel.h", "zypp/Rel.h", "<zypp/Rel.h>", '"zypp/Rel.h"', "'zypp/Rel.h'", " zypp/Rel.h "),
            *("#include <zypp/Rel.h>", '  #  include "zypp/Rel.h" // for Rel', '#include"../Rel.h"'),
            *("./zypp/Rel.h", "../../zypp/Rel.h", "zypp/base/../Rel.h", "zypp\\Rel.h", "libzypp/zypp/Rel.h"),
            *("zypp/Rel.h:12", "zypp/Rel.h:12:5", "zypp/Rel.h:12:5: error: expected '>'"),
            *("In file included from zypp/Rel.h:12,", "/home/me/src/zypp/Rel.h", "C:\\src\\zypp\\Rel.h(12,5)"),
            *("+#include <zypp/Rel.h>", "   15 | #include <zypp/Rel.h>", "zypp/Rel.h:"),
            *("zypp/Rel.h: In member function 'void a::b(int)':", "zypp/Rel.h: At global scope:"),
            "https://example.org/blob/main/zypp/Rel.h#L12",
        ),
        "zypp/Rel.h",
    ),
    "/home/me/top.cc": "top.cc",
    "/home/me/zypp/sat/util.h": "zypp/sat/util.h",
    "/usr/include/sat/util.h": "zypp/sat/util.h",
    "time.h": "zypp/time.h",
    "#include <time.h>": "<time.h>",
    "/usr/include/time.h": "<time.h>",
    "types.h": "<sys/types.h>",
    "\xe9mail.h": "zypp/e\u0301mail.h",
    "a(1)": "zypp/a(1)",
}
