"""Which folders to read for the inputs that the settings name."""

import os
from pathlib import Path

from generator.build.cache import files_below
from generator.problems import Progress, UserError, Warnings, no_progress
from generator.read.folders import Folder, list_folders, overlap
from generator.settings import Settings
from generator.sources.doxyfile import doxyfile_job, is_doxyfile, read_doxyfile
from generator.sources.doxygen import xml_folder
from generator.sources.source_folder import as_source_folder, database_of, source_job
from generator.sources.tree import is_code


def input_folders(settings: Settings, warnings: Warnings, progress: Progress = no_progress) -> list[Folder]:
    """Runs Doxygen for a Doxyfile or a source folder, unless the cache has its output."""
    progress("Reading", 0, 1)
    if doxyfile := _named_doxyfile(settings):
        job = doxyfile_job(doxyfile, settings, warnings)
    elif source_folder := as_source_folder(settings):
        job = source_job(source_folder, settings, warnings)
    else:
        return list_folders(settings.input, warnings)
    (folder,) = list_folders([xml_folder(job, progress)], warnings)
    folder.checkout = job.checkout
    return [folder]


def input_files(settings: Settings) -> list[str]:
    """The files to watch for a change of input."""
    if doxyfile := _named_doxyfile(settings):
        return read_doxyfile(doxyfile).files()
    if folder := as_source_folder(settings):
        authored = set(map(os.path.realpath, files_below(settings.authored)))
        listed = [*folder.code, *folder.others, *filter(is_code, folder.ignored)]
        return [path for path in listed if path not in authored] + [str(database_of(settings, folder.top))]
    return files_below(settings.input)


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
    for source in (*overlapping, *(path for path in settings.authored if overlap(path, output))):
        raise UserError(
            f"the output folder {output} and the input {source} overlap, and includemap never writes over "
            "its input. Choose another folder with -o."
        )


def _lies_beside_code(settings: Settings) -> bool:
    """A site may be in a source folder, apart from the code: its list of written files keeps it from being read."""
    folder, inside = as_source_folder(settings), os.path.join(os.path.realpath(settings.output), "")
    return folder is not None and not any(path.startswith(inside) for path in folder.code)
