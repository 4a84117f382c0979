"""Doxygen takes <time.h> for the project's util/time.h. The compiler would only if util/ were on its include path."""

from generator.graph.model import Include, IncludeGraph

_C = """assert complex ctype errno fenv float inttypes limits locale math setjmp signal stdalign stdarg stdatomic
stdbit stdbool stddef stdint stdio stdlib string threads time uchar wchar wctype"""
_POSIX = """aio alloca byteswap dirent dlfcn elf endian err error execinfo fcntl features fnmatch getopt glob grp iconv
langinfo libgen link malloc memory netdb paths poll pthread pwd regex sched search semaphore spawn strings syscall
syslog tar termios ucontext unistd utime wait"""
_WINDOWS = "conio direct io process share windows winsock winsock2"
_SYSTEM_NAMES = {f"{stem}.h" for stem in f"{_C} {_POSIX} {_WINDOWS}".split()}
_SYSTEM_FOLDERS = ("sys/", "arpa/", "net/if", "netinet/", "linux/", "asm/", "bits/")


def is_system_name(name: str) -> bool:
    return name in _SYSTEM_NAMES or name.startswith(_SYSTEM_FOLDERS)


def probable_clashes(graph: IncludeGraph) -> list[Include]:
    """Includes of a system header's name in <>, from a folder that no other include in <> shows to be searched."""
    if graph.is_scanned:
        return []
    suspects: list[Include] = []
    searched, others = set(), 0
    for include in graph.includes:
        if graph.by_id[include.included].external:
            continue
        name = _bracketed(include)
        if is_system_name(name):
            suspects.append(include)
            continue
        others += 1
        if name and include.includer != include.included:
            searched.add(_searched_folder(graph, include))
    # With nothing but such includes, the project is a C library.
    return [include for include in suspects if others and _searched_folder(graph, include) not in searched]


def _bracketed(include: Include) -> str:
    return include.spelling[1:-1] if include.spelling and include.spelling.startswith("<") else ""


def _searched_folder(graph: IncludeGraph, include: Include) -> str | None:
    path, name = graph.by_id[include.included].known_path, _bracketed(include)
    return path.removesuffix(name) if path.endswith(name) else None
