"""The corpus's jobs. Their services are imported on use, so that other commands start quickly."""

import os
from collections.abc import Callable, Iterable

from django.db.models import Q

from corpus.models import Corpus, Dataset, MediaRoot
from corpus.options import (
    AlignOptions,
    BuildOptions,
    DatasetOptions,
    ExportOptions,
    HearOptions,
    IngestOptions,
    LocateOptions,
    SessionOptions,
)
from corpus.services.naming import corpora_of, corpus_or_dataset
from voxloom.jobs.models import CPU, GPU
from voxloom.jobs.progress import Progress
from voxloom.jobs.registry import Needs, Outcome, job
from voxloom.speech.errors import VoxloomError


def _roots(recordings: Q) -> list[str]:
    return list(MediaRoot.objects.filter(recordings).distinct().values_list("path", flat=True))


def _to_listen(options: AlignOptions, recordings: Q) -> Needs:
    return Needs(CPU if options.device == "cpu" else GPU, _roots(recordings), options.recogniser or "default")


def _to_hear(options: HearOptions) -> Needs:
    return _to_listen(options, Q(recordings=options.recording))


def _to_align(options: SessionOptions) -> Needs:
    return _to_listen(options, Q(recordings__session=options.session))


def to_read(names: Iterable[str], named: Callable[[str], Corpus | Dataset], queue: str = CPU) -> Needs:
    try:
        corpora = [corpus for name in names for corpus in corpora_of(named(name))]
    except VoxloomError as error:
        return Needs(queue, lack=str(error))
    return Needs(queue, _roots(Q(recordings__corpus__in=corpora, recordings__is_replaced=False)))


def _to_export(options: ExportOptions) -> Needs:
    return to_read([options.name], corpus_or_dataset)


def _to_ingest(options: IngestOptions) -> Needs:
    paths = [path for path in (options.path, options.speakers) if path]
    if missing := next((path for path in paths if not os.path.exists(path)), None):
        raise VoxloomError(f"{missing}: there is no such file or folder; check the path")
    return Needs(folders={path if path.is_dir() else path.parent for path in paths})


def _to_build(options: BuildOptions) -> Needs:
    if not os.path.isdir(options.folder) or not any(options.folder.iterdir()):
        raise VoxloomError(f"{options.folder}: this is not a folder with files in it; check the path")
    return Needs(folders=[options.folder])


@job(_to_build)
def build(options: BuildOptions, progress: Progress) -> Outcome:
    from corpus.services.build import Steps, build_corpus

    return build_corpus(options, Steps(hear, locate, align), progress)


@job(_to_hear, is_step=True)
def hear(options: HearOptions, progress: Progress) -> Outcome:
    from corpus.services.build_steps import hear_recording

    return hear_recording(options, progress)


@job(lambda options: Needs(), is_step=True)
def locate(options: LocateOptions, progress: Progress) -> Outcome:
    from corpus.services.build_steps import locate_unpaired

    return locate_unpaired(options, progress)


@job(_to_align, is_step=True)
def align(options: SessionOptions, progress: Progress) -> Outcome:
    from corpus.services.build_steps import hear_and_align

    return hear_and_align(options, progress)


@job(_to_export)
def export(options: ExportOptions, progress: Progress) -> Outcome:
    from corpus.services.export import export_named

    return export_named(options, progress)


@job(_to_ingest)
def ingest(options: IngestOptions, progress: Progress) -> Outcome:
    from corpus.services.ingest import ingest_corpus

    return ingest_corpus(options, progress)


@job(lambda options: Needs())
def dataset(options: DatasetOptions, progress: Progress) -> Outcome:
    from corpus.services.freezing import freeze

    return freeze(options, progress)
