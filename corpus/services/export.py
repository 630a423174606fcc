"""Writing a corpus's usable segments, a dataset, or the text corpus to a folder."""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from typing import Any

from django.db.models import Sum

from corpus.datasets.summary import Summary
from corpus.formats import turns
from corpus.formats.sounds import Renderer, Sounds
from corpus.formats.writers import WRITERS
from corpus.formats.writing import ExportFolder, Writing
from corpus.models import Corpus, Dataset, Recording, Segment
from corpus.options import ExportOptions
from corpus.reading.recordings import is_unchanged
from corpus.services.audio import audio_cache
from corpus.services.cuts import frozen_cuts, segment_cuts, word_by_word
from corpus.services.naming import corpora_of, corpus_or_dataset
from corpus.services.publishing import pseudonyms, turn_records
from voxloom.jobs.progress import Progress
from voxloom.jobs.registry import Outcome
from voxloom.speech.cuts import Cut
from voxloom.speech.errors import BadFileError, VoxloomError
from voxloom.speech.files import require_room
from voxloom.speech.processor import usable_cores

_LOST = "it is missing or has changed, so its segments were left out; put it back, or take it in from where it is now"
_FLAC_SHARE = 0.7


def export_named(options: ExportOptions, progress: Progress) -> Outcome:
    subject = corpus_or_dataset(options.name)
    if options.format.startswith("turns"):
        return _export_turns(subject, options, progress)
    _check(options)
    if isinstance(subject, Corpus):
        segments = Segment.objects.usable().filter(corpus=subject)
        (count, samples), cuts, withheld = segments.totals(), segment_cuts(segments), 0
    else:
        count, cuts = (usable := subject.cuts.usable()).count(), frozen_cuts(usable)
        samples, withheld = usable.aggregate(sum=Sum("length", default=0))["sum"], subject.report["cuts"] - count
    about, summary = _about(subject, options, withheld), Summary()
    sounds = Sounds(Renderer(audio_cache(), options.rate == "source"), options.processes or usable_cores(), {})
    size = 0 if options.no_audio else round(2 * samples * (_FLAC_SHARE if options.format == "parquet" else 1))
    with ExportFolder.claimed(options.out, about) as folder:
        require_room(options.out, size - folder.size(), purpose="the export")
        progress.begin(f"Writing {count:,} segments" + (f" ({size / 1e6:,.0f} MB)" if size else ""), count)
        cuts = _with_sources(cuts, subject, sounds.problems, progress)
        cuts = word_by_word(cuts) if options.format == "ctm" else cuts
        cuts = map(pseudonyms().cut, cuts) if options.pseudonymise else cuts
        if options.format == "parquet":
            _write_parquet(cuts, Writing(folder), None if options.no_audio else sounds, summary, about)
        else:
            _write_files(cuts, folder, options, sounds, summary)
        progress.confirm()
    splits = summary.report()
    is_one_file = isinstance(subject, Corpus) and options.format in WRITERS
    report = {
        "corpus" if isinstance(subject, Corpus) else "dataset": str(subject),
        "manifest": str(options.out / WRITERS[options.format].file if is_one_file else options.out),
        "segments": sum(figures["cuts"] for figures in splits.values()),
        "hours": round(sum(figures["hours"] for figures in splits.values()), 4),
        "splits": {split: figures for split, figures in splits.items() if split},
        "withheld": withheld,
        "notes": about["notes"],
    }
    return Outcome.with_problems(report, sounds.problems.values())


def _check(options: ExportOptions) -> None:
    names_no_file = options.format in WRITERS and WRITERS[options.format].audio == "conversations"
    if options.pseudonymise and options.no_audio and not names_no_file:
        raise VoxloomError("the paths of the source files may name the speakers; pseudonymise with the audio")
    if options.rate == "source" and names_no_file and not options.no_audio:
        raise VoxloomError(f"the audio of a {options.format} export is at 16 kHz; use --no-audio, and the sources")


def _about(subject: Corpus | Dataset, options: ExportOptions, withheld: int) -> dict[str, Any]:
    corpora = [
        {"name": corpus.name, "language": corpus.language, "licence": corpus.licence, "source": corpus.source}
        for corpus in corpora_of(subject)
    ]
    notes = [f"Cuts left out because a speaker no longer consents: {withheld:,}."] * bool(withheld)
    notes += ["Speakers and recordings have pseudonyms. Names that are spoken remain."] * options.pseudonymise
    about = {"name": str(subject), "format": options.format, "voxloom": version("voxloom"), "corpora": corpora}
    if isinstance(subject, Corpus):
        return about | {"language": subject.language, "licence": subject.licence, "notes": notes}
    return about | {
        "digest": subject.digest,
        "licence": subject.report["licence"],
        "notes": notes + subject.report["notes"],
    }


def _with_sources(
    cuts: Iterable[Cut], subject: Corpus | Dataset, problems: dict[str, BadFileError], progress: Progress
) -> Iterator[Cut]:
    recordings = Recording.objects.filter(corpus__in=corpora_of(subject)).order_by()
    rows = recordings.values_list("pk", "root__path", "path", "checksum", "size", "modified_ns").iterator(5000)
    lost = {pk for pk, root, path, digest, size, when in rows if not is_unchanged(f"{root}/{path}", digest, size, when)}
    for cut in cuts:
        progress.advance()
        if missing := [track.source.file for track in cut.tracks if track.source.recording_id in lost]:
            problems[missing[0]] = BadFileError(missing[0], _LOST)
        else:
            yield cut


def _write_files(
    cuts: Iterable[Cut], folder: ExportFolder, options: ExportOptions, sounds: Sounds, summary: Summary
) -> None:
    """A dataset has a folder for each split, laid out as a corpus's export is."""
    writer, is_empty = WRITERS[options.format], True
    for split, own in itertools.groupby(cuts, key=lambda cut: cut.split):
        writing, is_empty = Writing(folder, split and f"{split}/"), False
        if options.no_audio:
            written: Iterable[Cut] = own
        elif writer.audio == "conversations":
            written = sounds.with_conversations(own, writing)
        else:
            written = sounds.with_clips(own, writing, relative=writer.audio == "relative")
        writer.write(map(summary.add_cut, written), writing)
    if is_empty:
        writer.write([], Writing(folder))


def _write_parquet(
    cuts: Iterable[Cut], writing: Writing, sounds: Sounds | None, summary: Summary, about: dict[str, Any]
) -> None:
    from corpus.formats import card, shards

    writing.claim("README.md")
    for _, own in itertools.groupby(cuts, key=lambda cut: cut.split):
        deque(map(summary.add_cut, shards.write(own, writing, sounds)), maxlen=0)
    writing.write("README.md", [card.dataset_card(about, summary.report()).encode()])


def _export_turns(subject: Corpus | Dataset, options: ExportOptions, progress: Progress) -> Outcome:
    if isinstance(subject, Dataset):
        raise VoxloomError(f"turns belong to a corpus, and {subject} is a dataset; name one of its corpora")
    count, records = turn_records(subject, pseudonymise=options.pseudonymise)
    name = "turns.jsonl" if options.format == "turns" else "turns.parquet"
    with ExportFolder.claimed(options.out, _about(subject, options, 0)) as folder:
        progress.begin(f"Writing {count:,} turns")
        if options.format == "turns":
            Writing(folder).write(name, turns.lines(records))
        else:
            turns.write_parquet(records, Writing(folder))
        progress.confirm()
    return Outcome({"corpus": subject.name, "manifest": str(options.out / name), "turns": count})
