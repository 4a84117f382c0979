"""Which folders to read for the inputs that the settings name."""

from generator.problems import Progress, UserError, Warnings, no_progress
from generator.read.folders import Folder, list_folders, overlap
from generator.settings import Settings


def input_folders(settings: Settings, warnings: Warnings, progress: Progress = no_progress) -> list[Folder]:
    progress("Reading", 0, 1)
    return list_folders(settings.input, warnings)


def refuse_overlap(settings: Settings) -> None:
    output = settings.output
    if output.exists() and not output.is_dir():
        raise UserError(f"{output} is a file. Give a folder to write the site to.")
    for source in (*settings.input, *settings.authored):
        if overlap(source, output):
            raise UserError(
                f"the output folder {output} and the input {source} overlap, and includemap never writes over "
                "its input. Choose another folder with -o."
            )
