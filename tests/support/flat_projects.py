"""Projects that keep their code in one folder."""

import random

FAMILIES = {
    "*_engine": ["raw_engine", "udp_engine", "zmtp_engine"],
    "tcp_*": ["tcp_address", "tcp_connecter", "tcp_listener"],
}
SINGLE_UNITS = ["pipe", "session"]
_WORDS = ["tcp", "udp", "engine", "meter", "panel", "pipe", "poll", "io", "base", "impl", "thread", "map"]


def flat_project(folder="src/"):
    """Engines use the TCP units, which use pipe. Every unit's source includes its own header and err.h."""
    uses = dict.fromkeys(FAMILIES["*_engine"], ("tcp_address",))
    uses |= dict.fromkeys(FAMILIES["tcp_*"], ("pipe",))
    uses |= {"session": ("raw_engine", "pipe"), "pipe": ()}
    project = {f"{folder}err.h": []}
    for unit, used in uses.items():
        project[f"{folder}{unit}.h"] = [f"{folder}{other}.h" for other in used]
        project[f"{folder}{unit}.c"] = [f"{folder}{unit}.h", f"{folder}err.h"]
    return project


def names_of(units):
    """The headers and sources of these units."""
    return {f"{unit}.{ending}" for unit in units for ending in ("c", "h")}


def random_flat_project(seed):
    """Returns the includes, and the paths of the project's own code, most of which lies in one folder."""
    chance = random.Random(seed)
    main_folder = chance.choice(["", "src/", "lib/core/"])
    stems = {_random_stem(chance) for _ in range(chance.randint(20, 120))}
    headers, sources = [], []
    for stem in sorted(stems):
        folder = main_folder if chance.random() < 0.9 else chance.choice(["api/", f"{main_folder}linux/"])
        headers.append(f"{folder}{stem}.h")
        if chance.random() < 0.7:
            sources.append(f"{folder}{stem}.c")

    chance.shuffle(headers)
    project = {}
    for place, header in enumerate(headers):
        later = headers[place + 1 :]
        project[header] = chance.sample(later, min(len(later), chance.randint(1, 3)))
    for source in sources:
        project[source] = sorted({source.removesuffix(".c") + ".h", headers[-1]})
    own = set(project)

    for number in range(chance.choice([0, 5, 300])):
        project[f"tests/case{number}.c"] = [chance.choice(headers)]
    for number in range(chance.choice([0, 200])):
        project[f"third_party/zip/part{number}.c"] = ["third_party/zip/zip.h"]
    return project, own


def _random_stem(chance):
    words = chance.sample(_WORDS, chance.randint(1, 3))
    if chance.random() < 0.3:
        return "".join(map(str.capitalize, words))
    return "_".join(words)
