"""A process that runs the Graphviz inside pygraphviz, on one graph after another. See `layout.Graphviz`."""

import faulthandler
import pickle
import sys
import tempfile


def main() -> None:
    from pygraphviz import graphviz as gv  # only this process loads Graphviz's libraries

    context = gv.gvContextWithBuiltins()
    with tempfile.TemporaryFile(buffering=0) as source:
        while True:  # until its parent kills it, or is gone
            dot, form, seconds = pickle.load(sys.stdin.buffer)
            source.seek(0)
            source.write(dot)
            source.truncate()
            source.seek(0)
            # The one timer that can end a call into C on every system.
            faulthandler.dump_traceback_later(seconds, exit=True)
            graph = gv.agread(source, None)
            if gv.gvLayout(context, graph, b"dot"):
                sys.exit(1)
            failed, output = gv.gvRenderData(context, graph, form)
            if failed:
                sys.exit(1)
            gv.gvFreeLayout(context, graph)
            gv.agclose(graph)
            faulthandler.cancel_dump_traceback_later()
            pickle.dump(output, sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
