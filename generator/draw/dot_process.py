"""A process that runs the Graphviz inside pygraphviz, on one graph after another. See `layout.Graphviz`."""

import faulthandler
import pickle
import signal
import sys
import tempfile


def end_after(seconds: float) -> None:
    """Ends this process even amid a call into C. 0 calls that off."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_REAL, seconds)  # the other way starts a thread, which slows every layout
    elif seconds:
        faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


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
            end_after(seconds)
            graph = gv.agread(source, None)
            if gv.gvLayout(context, graph, b"dot"):
                sys.exit(1)
            failed, output = gv.gvRenderData(context, graph, form)
            if failed:
                sys.exit(1)
            gv.gvFreeLayout(context, graph)
            gv.agclose(graph)
            end_after(0)
            sys.stdout.buffer.write(pickle.dumps(output))
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
