"""Projects whose directories matter."""

import random

SIDE_BY_SIDE = {
    "include/core/base.h": [],
    "include/core/log.h": ["include/net/address.h"],
    "include/net/address.h": ["include/core/base.h"],
    "include/net/socket.h": ["include/core/base.h", "include/net/address.h"],
    "lib/core/log.c": ["include/core/log.h", "include/net/socket.h"],
    "lib/net/address.c": ["include/net/address.h"],
    "lib/net/socket.c": ["include/net/socket.h", "include/core/log.h"],
    "lib/net/tls/tls.c": ["include/net/socket.h"],
}


def random_layout(seed, directories=9, files=30):
    """Nested directories, with includes mostly downhill, and some of them likely."""
    chance = random.Random(seed)
    folders = [""]
    for number in range(directories):
        folders.append(f"{chance.choice(['', chance.choice(folders)])}d{number}/")
    paths = sorted(f"{chance.choice(folders)}f{number}.h" for number in range(files))
    uphill = chance.choice([0, 0.02, 0.2])
    return {
        path: [
            other + "?" * (chance.random() < 0.1)
            for other in paths
            if other != path and chance.random() < 5 / files * (1 if other > path else uphill)
        ]
        for path in paths
    }
