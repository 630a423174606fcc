"""Freezing a dataset: selecting, applying the text rules, splitting, checking for leaks, and storing."""

import hashlib
import tempfile
from collections.abc import Sequence

from django.conf import settings
from django.db.models import Max

from corpus import models
from corpus.datasets.pool import Entry, Pool, digest_of
from corpus.datasets.summary import Summary
from corpus.models import Dataset, Segment, Speaker
from corpus.options import DatasetOptions
from corpus.services.dealing import deal_splits
from corpus.services.leaks import LEAKS_SHOWN
from corpus.services.reports import dataset_report
from corpus.services.selection import Made, Selection
from voxloom.jobs.bulk import analyse, copy_rows, integer_array
from voxloom.jobs.locks import advisory_lock
from voxloom.jobs.progress import Progress
from voxloom.jobs.registry import Outcome
from voxloom.speech.cuts import DEV, SPLITS, TEST, TRAIN
from voxloom.speech.errors import VoxloomError
from voxloom.speech.processor import piling_up
from voxloom.speech.spans import MAX_CLIP

_MANY_ROWS = 1000
_COLUMNS = "dataset split name conversation offset length language segments tracks supervisions"


def freeze(options: DatasetOptions, progress: Progress) -> Outcome:
    return _freeze(options, Selection(options, Made()), progress)


def freeze_made(
    name: str, made: Made, progress: Progress, *, include: Sequence[Dataset], share_speakers: bool
) -> Dataset:
    """The cuts that another job made, beside those of `include`."""
    options = DatasetOptions.model_construct(name=name, include=list(map(str, include)), share_speakers=share_speakers)
    return Dataset.objects.get(pk=_freeze(options, Selection(options, made), progress).report["id"])


@piling_up()
def _freeze(options: DatasetOptions, selection: Selection, progress: Progress) -> Outcome:
    with tempfile.TemporaryFile(dir=settings.VOXLOOM_HOME, buffering=2**20) as spool:
        pool = selection.gather(spool, progress)
        progress.begin("Splitting, and looking for leaks")
        notes = [*selection.notes, *deal_splits(pool, options, selection)]
        entries = _without_leaks(pool, options, notes)
        entries.sort(key=lambda entry: (SPLITS.index(entry.split), entry.conversation, entry.offset))
        dataset = _describe(entries, options, selection, notes)
        if options.dry_run:
            return Outcome(dataset_report(dataset) | {"is_new": False})
        with advisory_lock(f"versions of {options.name}"):
            dataset.fingerprint = _fingerprint(dataset, pool, entries)
            if (
                latest := Dataset.objects.filter(name=options.name).first()
            ) and latest.fingerprint == dataset.fingerprint:
                return Outcome(dataset_report(latest) | {"is_new": False})
            progress.begin(f"Storing {len(entries):,} cuts")
            with progress.commit():
                dataset.run = progress.run
                _store(dataset, pool, entries, selection)
    if len(entries) > _MANY_ROWS:
        analyse(models.Cut)
    return Outcome(dataset_report(dataset) | {"is_new": True})


def _without_leaks(pool: Pool, options: DatasetOptions, notes: list[str]) -> list[Entry]:
    leaks, shared = pool.leaks(of_speakers=False), pool.leaks(of_speakers=True)
    if not options.share_speakers and options.split_by in {"speaker", "source"}:
        leaks += shared
    elif shared:
        count = len({leak.speaker for leak in shared})
        notes.append(f"Speakers in more than one split: {count:,}. Scores will flatter a model that was trained on it.")
    leaking = {leak.cut for leak in leaks}
    if leaks and not options.drop_leaks:
        rows = [leak.spelled(pool.entries) for leak in leaks[:LEAKS_SHOWN]]
        remedy = (
            "" if any(leak.speaker is None for leak in leaks) else ", or accept shared speakers with --share-speakers"
        )
        raise VoxloomError(
            f"the dataset leaks, in {len(leaking):,} of its cuts; leave those out with --drop-leaks{remedy}:\n"
            + "\n".join(rows)
        )
    if leaks:
        notes.append(f"Cuts left out because they would leak: {len(leaking):,}.")
    return [entry for index, entry in enumerate(pool.entries) if index not in leaking]


def _describe(entries: Sequence[Entry], options: DatasetOptions, selection: Selection, notes: list[str]) -> Dataset:
    summary = Summary()
    for entry in entries:
        summary.add(entry.split, entry.length, entry.speakers, is_synthetic=entry.is_synthetic)
    trained = {entry.text_key for entry in entries if entry.split == TRAIN} - {0}
    shared = {
        split: sum(entry.text_key in trained for entry in entries if entry.split == split) for split in (DEV, TEST)
    }
    tested = Segment.objects.filter(pk__any=[pk for entry in entries if entry.split == TEST for pk in entry.segments])
    is_machine_chosen = tested.filter(origin=Segment.Origin.ALIGNED).untouched().exists()
    is_dealt = options.split_by == "speaker" and not options.benchmark
    counts = {
        **{f"Cuts in {split} whose text is also in train": count for split, count in shared.items()},
        "Cuts with no known speaker, whose voices may be in any split": is_dealt * sum(not e.speakers for e in entries),
        "Cuts that last more than 30 s": sum(entry.length > MAX_CLIP for entry in entries),
    }
    notes += [f"{words}: {count:,}." for words, count in counts.items() if count]
    if is_machine_chosen:
        notes.append("The test split was chosen by a recogniser: nobody reviewed some of its aligned segments.")
    splits = summary.report()
    return Dataset(
        name=options.name,
        digest=digest_of(entries),
        recipe=selection.recipe,
        is_benchmark=options.benchmark,
        test_is_machine_chosen=is_machine_chosen,
        report={
            "cuts": len(entries),
            "hours": round(sum(figures["hours"] for figures in splits.values()), 4),
            "splits": splits,
            "shared_texts": shared,
            "rules": selection.rules.report(),
            "licence": "; ".join(sorted({corpus.licence for corpus in selection.corpora} - {""})),
            "notes": notes,
        },
    )


def _fingerprint(dataset: Dataset, pool: Pool, entries: Sequence[Entry]) -> str:
    about = dataset.digest, dataset.is_benchmark, dataset.test_is_machine_chosen, dataset.report["licence"]
    return hashlib.sha256(
        repr((about, sorted({entry.language for entry in entries}), pool.checksum.digest())).encode()
    ).hexdigest()


def _store(dataset: Dataset, pool: Pool, entries: Sequence[Entry], selection: Selection) -> None:
    dataset.version = Dataset.objects.filter(name=dataset.name).aggregate(last=Max("version", default=0))["last"] + 1
    dataset.save()
    dataset.corpora.set(selection.corpora)
    speakers = {speaker for entry in entries for speaker in entry.speakers} | selection.source_speakers
    copy_rows(Speaker.datasets.through, ["dataset", "speaker"], ((dataset.pk, speaker) for speaker in speakers))
    rows = (
        (dataset.pk, e.split, e.name, e.conversation, e.offset, e.length, e.language, integer_array(e.segments), *body)
        for e, *body in pool.bodies(entries)
    )
    copy_rows(models.Cut, _COLUMNS.split(), rows)
