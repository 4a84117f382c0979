"""Which folders to read for the inputs that the settings name."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from generator.build.cache import files_below
from generator.problems import Progress, UserError, Warnings, no_progress, plural
from generator.read.folders import DOXYGEN_LEAVES, Folder, list_folders, overlap
from generator.read.names import decode_name, stem_of, without_listing_suffix
from generator.settings import Settings
from generator.sources.doxyfile import doxyfile_job, is_doxyfile, read_doxyfile
from generator.sources.doxygen import xml_folder
from generator.sources.search import find_database, headers_in
from generator.sources.source_folder import as_source_folder, database_of, source_job
from generator.sources.tree import is_code

_MEANS_CODE = "To read the code instead, add `-I .`, or have git ignore Doxygen's output."


def input_folders(settings: Settings, warnings: Warnings, progress: Progress = no_progress) -> list[Folder]:
    """Runs Doxygen for a Doxyfile or a source folder, unless the cache has its output."""
    progress("Reading", 0, 1)
    if doxyfile := _named_doxyfile(settings):
        job = doxyfile_job(doxyfile, settings, warnings)
    elif source_folder := as_source_folder(settings):
        job = source_job(source_folder, settings, warnings)
    else:
        folders = list_folders(settings.input, warnings)
        warnings += _code_passed_over(folders)
        return folders
    (folder,) = list_folders([xml_folder(job, progress)], warnings)
    folder.checkout = job.checkout
    return [folder]


def _code_passed_over(folders: list[Folder]) -> Iterator[str]:
    """Doxygen's output below a checkout may be that of a vendored library, and stand for little of the code."""
    outputs = [folder for folder in folders if not DOXYGEN_LEAVES.isdisjoint(folder.files)]
    code = {name for folder in folders if folder not in outputs for name in folder.files if is_code(name)}
    stems = {
        without_listing_suffix(stem_of(name)) for folder in outputs for name in folder.files if code and "_8" in name
    }
    covered = len(code.intersection(decode_name(stem).rpartition("/")[2] for stem in stems))
    if stems and 2 * covered < len(code):
        yield (
            f"{outputs[0].root} is read in place of the code around it, but has only {covered:,} of "
            f"{plural(len(code), 'file')}. {_MEANS_CODE}"
        )


def input_files(settings: Settings) -> list[str]:
    """The files to watch for a change of input."""
    if doxyfile := _named_doxyfile(settings):
        listed, database = read_doxyfile(doxyfile).files(), find_database(settings, [])
    elif folder := as_source_folder(settings):
        listed = [*folder.code, *folder.others, *filter(is_code, folder.ignored)]
        database = database_of(settings, folder.top)
    else:
        return files_below(settings.input)
    authored = set(map(os.path.realpath, files_below(settings.authored)))
    listed += headers_in(map(os.path.realpath, filter(Path.is_dir, settings.include_dirs)), Path.cwd())
    return [path for path in listed if path not in authored] + [str(database)]


def _named_doxyfile(settings: Settings) -> Path | None:
    """One that merely lies in a folder is never run, since a Doxyfile can start programs."""
    doxyfile = next(filter(is_doxyfile, settings.input), None)
    if doxyfile and len(settings.input) > 1:
        raise UserError(f"{doxyfile} is a Doxyfile, which says itself what to read. Give it as the only input.")
    return doxyfile


def refuse_overlap(settings: Settings) -> None:
    output = settings.output
    if output.exists() and not output.is_dir():
        raise UserError(f"{output} is a file. Give a folder to write the site to.")
    overlapping = [source for source in settings.input if overlap(source, output)]
    if overlapping and _lies_beside_code(settings):
        overlapping = []
    if (doxyfile := _named_doxyfile(settings)) and _holds_any(output, read_doxyfile(doxyfile).code()):
        overlapping.append(doxyfile)
    for source in (*overlapping, *(path for path in settings.authored if overlap(path, output))):
        has_code = source in overlapping and _lies_beside_code(replace(settings, include_dirs=(Path(),)))
        hint = f" It is taken for Doxygen's output, since it holds some. {_MEANS_CODE}" if has_code else ""
        raise UserError(
            f"the output folder {output} and the input {source} overlap, and includemap never writes over "
            f"its input. Choose another folder with -o.{hint}"
        )


def _lies_beside_code(settings: Settings) -> bool:
    """A site may be in a source folder, apart from the code: its list of written files keeps it from being read."""
    folder = as_source_folder(settings)
    return folder is not None and not _holds_any(settings.output, folder.code)


def _holds_any(folder: Path, paths: list[str]) -> bool:
    inside = os.path.join(os.path.realpath(folder), "")
    return any(path.startswith(inside) for path in paths)
