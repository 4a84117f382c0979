"""The projects to measure on: Debian's packages, unpacked into .bench/, and generated ones."""

import random
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
WORK = REPOSITORY / ".bench"
POCO = "libpoco-dev"
_BOX_LIMIT = 50


def made_once(name: str, make: Callable[[Path], object]) -> Path:
    target, unfinished = WORK / name, WORK / f"{name}.unfinished"
    if not target.exists():
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir(parents=True)
        make(unfinished)
        unfinished.rename(target)
    return target


def unpacked(package: str) -> Path:
    def download(folder: Path) -> None:
        subprocess.run(["apt-get", "-qq", "download", package], cwd=folder, check=True)
        (archive,) = folder.glob("*.deb")
        subprocess.run(["dpkg-deb", "--extract", archive, folder], check=True)
        archive.unlink()

    return made_once(package, download)


def poco_doxyfile(output: Path, **options: str) -> str:
    """Of Doxygen's graphs, only the include graphs are on."""
    headers = unpacked(POCO) / "usr" / "include"
    switched_off = ("CLASS_GRAPH", "COLLABORATION_GRAPH", "GRAPHICAL_HIERARCHY", "DIRECTORY_GRAPH", "GENERATE_LATEX")
    settings = dict.fromkeys((*switched_off, "WARNINGS"), "NO")
    settings |= dict.fromkeys(("RECURSIVE", "EXTRACT_ALL", "HAVE_DOT", "QUIET"), "YES")
    settings |= {"INPUT": f'"{headers}"', "STRIP_FROM_PATH": f'"{headers}"', "OUTPUT_DIRECTORY": f'"{output}"'}
    settings |= {"PROJECT_NAME": "POCO", "DOT_IMAGE_FORMAT": "svg", "DOT_NUM_THREADS": "2"} | options
    return "".join(f"{key} = {value}\n" for key, value in settings.items())


def html_of(package: str) -> Path:
    def document(folder: Path) -> None:
        config = poco_doxyfile(folder, DOT_CLEANUP="NO")
        subprocess.run(["doxygen", "-"], input=config, text=True, check=True, capture_output=True)

    tree = made_once("poco-doxygen", document) if package == POCO else unpacked(package)
    return min((index.parent for index in tree.rglob("files.html")), key=lambda root: len(root.parts))


def maps_of(package: str) -> Path:
    def gather(folder: Path) -> None:
        for path in html_of(package).rglob("*__incl.map"):
            shutil.copy(path, folder)

    return made_once(f"{package}-maps", gather)


def generated_maps(size: int) -> Path:
    """Modules of 100 files on a shared core, so that a file's reach does not grow with the project."""

    def generate(folder: Path) -> None:
        chance = random.Random(size)
        core = [f"core/Core{number}.h" for number in range(30)]
        includes = {path: chance.sample(core[max(0, at - 5) : at], min(at, 2)) for at, path in enumerate(core)}
        for module in range(size // 100):
            own = [f"group{module // 10}/module{module}/Module{module}Part{number}.h" for number in range(100)]
            for at, path in enumerate(own):
                includes[path] = [
                    chance.choice(core),
                    *chance.sample(own[: at // 2], min(at // 2, chance.randint(0, 2))),
                ]
        dependants: dict[str, list[str]] = {path: [] for path in includes}
        for path, others in includes.items():
            for other in others:
                dependants[other].append(path)
        for suffix, children in (("__incl", includes), ("__dep__incl", dependants)):
            for path in includes:
                if 0 < len(children[path]) < _BOX_LIMIT:
                    (folder / f"{_page(path)}{suffix}.map").write_text(_map(path, children))

    return made_once(f"generated-{size}", generate)


def _page(path: str) -> str:
    return path.rpartition("/")[2].replace(".", "_8")


def _map(root: str, children: dict[str, list[str]]) -> str:
    """In the grammar of Doxygen 1.9.7 and later, which states its edges."""
    depth = {root: 0}
    order = [root]
    for path in order:
        for child in children[path][:_BOX_LIMIT]:
            if child not in depth and len(order) < _BOX_LIMIT:
                depth[child] = depth[path] + 1
                order.append(child)
    node = {path: f"Node{number:06}" for number, path in enumerate(order, start=1)}
    areas = []
    for path in order:
        href, top = f' href="${_page(path)}.html"' * (path != root), 5 + 75 * depth[path]
        areas.append(f'<area shape="rect" id="{node[path]}"{href} title=" " alt="" coords="5,{top},90,{top + 27}"/>')
        heads = children[path] if len(children[path]) < _BOX_LIMIT else [to for to in order if to in children[path]]
        areas += [
            f'<area shape="poly" id="edge1_{node[path]}_{node[to]}" coords="0,0,1,1"/>' for to in heads if to in node
        ]
    return "\n".join([f'<map id="{root}" name="{root}">', *areas, "</map>\n"])
