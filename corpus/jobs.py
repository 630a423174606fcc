"""The corpus's jobs. Their services are imported on use, so that other commands start quickly."""

from corpus.options import BuildOptions, ExportOptions
from voxloom.jobs.progress import Progress
from voxloom.jobs.registry import Outcome, job


@job
def build(options: BuildOptions, progress: Progress) -> Outcome:
    from corpus.services.build import build_corpus

    return build_corpus(options, progress)


@job
def export(options: ExportOptions, progress: Progress) -> Outcome:
    from corpus.services.export import export_corpus

    return export_corpus(options, progress)
