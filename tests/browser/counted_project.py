"""Random source trees with every shape that the site counts, and the true sets behind those counts."""

import random
from collections import defaultdict

from tests.support.cli import write

EXTERNALS = ["<map>", "<vector>", "<dirent.h>"]
PREFIXES = ["tcp", "udp", "pipe", "socket", "poll", "stream"]
WORDS = ["engine", "address", "listener", "connecter", "codec", "session", "options", "timer", "queue", "pool", "key"]


class Project:
    """`followed` holds the pairs of includer and included that no #if guards, and `possible` holds all pairs."""

    def __init__(self, seed):
        self._chance = random.Random(seed)
        self._lines = {}
        self.followed = set()
        self.possible = set()
        if seed % 2:
            folder = "src/" if seed % 4 == 1 else ""
            headers = self._add_flat_folder(folder)
        else:
            headers = self._add_library()
        self._add_users(headers)
        self._add_tangle()
        self.files = set(self._lines)

    def write_to(self, folder):
        texts = {path: "\n".join(lines) + "\n" for path, lines in self._lines.items()}
        return write(folder, texts)

    def _add(self, path, included=(), guarded_share=0.1):
        self._lines.setdefault(path, ["#pragma once"] if path.endswith((".h", ".hpp")) else [])
        for other in included:
            self._include(path, other, is_guarded=self._chance.random() < guarded_share)
            if self._chance.random() < 0.1:
                self._include(path, other, is_guarded=self._chance.random() < 0.5)

    def _include(self, path, other, is_guarded):
        directive = f"#include {other}" if other in EXTERNALS else f'#include "{other}"'
        self.possible.add((path, other))
        if is_guarded:
            self._lines[path] += [f"#ifdef FEATURE_{len(self.possible)}", directive, "#endif"]
        else:
            self._lines[path].append(directive)
            self.followed.add((path, other))

    def _some(self, paths, most):
        return self._chance.sample(paths, min(len(paths), self._chance.randint(1, most)))

    def _add_headers(self, paths):
        """Each includes earlier ones, and most include the first, which so gets a wide fan."""
        self._add(paths[0], EXTERNALS[:1])
        for place, path in enumerate(paths[1:], start=1):
            self._add(path, self._some(paths[:place], 3))
            self._add(path, paths[:1], guarded_share=0.2)
            if self._chance.random() < 0.3:
                self._add(path, self._some(EXTERNALS, 2), guarded_share=0.5)
        return paths

    def _add_flat_folder(self, folder):
        stems = [f"{folder}{prefix}_{word}" for prefix in PREFIXES for word in self._chance.sample(WORDS, 8)]
        headers = self._add_headers([f"{folder}base.h", *(f"{stem}.h" for stem in stems)])
        for stem in self._chance.sample(stems, 25):
            self._add(f"{stem}.cpp", [f"{stem}.h", *self._some(headers, 3)])
        return headers

    def _add_library(self):
        folders = ["lib/asio/detail", "lib/asio", "lib/asio/ip", "lib/asio/ssl", "lib/log", "lib"]
        paths = [f"{folder}/{word}.hpp" for folder in folders for word in self._chance.sample(WORDS, 9)]
        headers = self._add_headers(paths)
        for folder in ("lib/asio/ssl", "lib/asio", "lib/log"):
            self._add(f"{folder}.hpp", [path for path in headers if path.startswith(f"{folder}/")])
        return [*headers, "lib/asio.hpp", "lib/asio/ssl.hpp", "lib/log.hpp"]

    def _add_users(self, headers):
        for folder in ("tests", "tests/unit", "tools"):
            for number in range(self._chance.randint(5, 20)):
                self._add(f"{folder}/use{number}.cpp", [headers[0], *self._some(headers, 4)])
        self._add("tools/everything.cpp", headers)
        self._add("tools/optional.cpp", headers, guarded_share=0.8)

    def _add_tangle(self):
        """One large cycle, as a header-only library has. A fold of it holds files with no includer in common."""
        paths = [f"tangle/{folder}/knot{number}.h" for folder in ("core", "sinks") for number in range(22)]
        ring = self._chance.sample(paths, len(paths))
        for place, path in enumerate(ring):
            self._add(path, [ring[place - 1]], guarded_share=0)
            self._add(path, self._some([other for other in paths if other != path], 1))
        self._add("tangle/android.h", self._chance.sample(paths, 3), guarded_share=1)


class Links:
    """Some includes, read in one direction. Only `external` tells of external headers."""

    def __init__(self, pairs, direction):
        self.next = defaultdict(set)
        self.external = defaultdict(set)
        for pair in pairs:
            near, far = pair if direction == "includes" else reversed(pair)
            neighbours = self.external if far in EXTERNALS else self.next
            neighbours[near].add(far)

    def reach(self, starts):
        """Without the starts themselves."""
        reached = set(starts)
        waiting = list(starts)
        while waiting:
            found = self.next[waiting.pop()] - reached
            reached |= found
            waiting += found
        return reached - set(starts)
