"""Stands in for `doxygen -` under Wine: has Linux's Doxygen write the output that a test goes on to read."""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

TIME_LIMIT = 300
# Wine starts a Linux program, but cannot wait for it or read its streams. So all goes through files.
SCRIPT = 'doxygen - <"$0/Doxyfile" >"$0/said" 2>&1; echo $? >"$0/ending"; mv "$0/ending" "$0/status"'


def with_linux_paths(text):
    def converted(path):
        return f"{os.environ['WINEPREFIX']}/dosdevices/{path[1].lower()}:" + path[2].replace("\\", "/")

    return re.sub(r"\b([A-Z]):([\\/]\S*)", converted, text)


def main():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        Path(scratch, "Doxyfile").write_bytes(os.fsencode(with_linux_paths(sys.stdin.read())))
        with suppress(OSError):  # there is no handle for the process
            subprocess.Popen(["Z:/bin/sh", "-c", SCRIPT, with_linux_paths(scratch)], executable="Z:/bin/sh")
        status, deadline = Path(scratch, "status"), time.monotonic() + TIME_LIMIT
        while not status.exists():
            if time.monotonic() > deadline:
                return "Linux's Doxygen did not finish"
            time.sleep(0.02)
        sys.stderr.buffer.write(Path(scratch, "said").read_bytes())
        return int(status.read_bytes())


if __name__ == "__main__":
    sys.exit(main())
