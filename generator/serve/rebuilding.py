"""Builds the site again and again, keeping the graph for as long as the inputs and the settings stay the same."""

from generator import pipeline
from generator.inputs import find_input
from generator.last_build import Report
from generator.loading import Loaded, load_graph
from generator.problems import Progress, Warnings
from generator.settings import Settings


class Rebuilder:
    def __init__(self, jobs: int | None) -> None:
        self._jobs = jobs
        self._loaded: Loaded | None = None
        self._loaded_from: object = None
        self._about_input: Warnings = []

    def build(self, settings: Settings, inputs: str | None, warnings: Warnings, progress: Progress) -> Report:
        """`inputs` stands for the state of the input files."""
        if self._loaded is None or self._loaded_from != (settings, inputs):
            self._loaded = None
            self._loaded = load_graph(find_input(settings, warnings), settings, self._jobs, warnings, progress)
            self._loaded_from = settings, inputs
            self._about_input = warnings.copy()
        else:
            warnings += self._about_input
        return pipeline.publish(self._loaded, settings, self._jobs, warnings, progress)
