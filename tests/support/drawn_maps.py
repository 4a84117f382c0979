"""Draws a project's include maps as Doxygen 1.8.15 to 1.9.6 does, through real Graphviz."""

import subprocess

import pygraphviz

from generator.model.paths import mangle


def doxygen_dot(root, children, limit, reverse):
    """None where Doxygen draws nothing: no children, or too many."""
    if not 0 < len(children.get(root, [])) < limit:
        return None
    visible = [root]
    for node in visible:
        visible += [child for child in children.get(node, []) if child not in visible][: limit - len(visible)]
    numbers, lines = {}, []

    def write(node):
        url = "" if node == root or node[0] == "<" else f',URL="${mangle(node, fold_case=False)}.html"'
        lines.append(f'Node{numbers[node]} [label="{node.strip("<>")}",height=0.2,width=0.4{url},tooltip=" "];')
        for child in children.get(node, []):
            if child in visible:
                first_met = child not in numbers
                numbers.setdefault(child, len(numbers) + 1)
                lines.append(f"Node{numbers[node]} -> Node{numbers[child]}{' [dir=back]' if reverse else ''};")
                if first_met:
                    write(child)

    numbers[root] = 1
    write(root)
    return f'digraph "{root}" {{ node [fontname=Helvetica,fontsize=10,shape=box];\n' + "\n".join(lines) + "}\n"


def draw_maps(project, limit=50, *, bundled=False):
    """{file name: map}. `bundled` uses the Graphviz inside pygraphviz, in place of the system's `dot`."""
    dependants = {name: [other for other in project if name in project[other]] for name in project}
    graphs = {
        f"{mangle(name, fold_case=False)}{suffix}.map": dot
        for suffix, children in (("__incl", project), ("__dep__incl", dependants))
        for name in project
        if (dot := doxygen_dot(name, children, limit, children is dependants))
    }
    if bundled:
        return {
            name: pygraphviz.AGraph(string=dot).draw(format="cmapx", prog="dot").decode()
            for name, dot in graphs.items()
        }
    output = subprocess.run(
        ["dot", "-Tcmapx"], input="".join(graphs.values()), text=True, capture_output=True, check=True
    )
    return dict(zip(graphs, (f"<map{rest}" for rest in output.stdout.split("<map")[1:]), strict=True))
