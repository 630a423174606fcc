"""Taking in a corpus that is already in segments."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from corpus.formats.placing import channel_of, span_of
from corpus.formats.readers import Plan, plan_reading, read_all
from corpus.formats.reading import Reading
from corpus.formats.speaker_sheet import read_speaker_sheet
from corpus.formats.utterances import Utterance
from corpus.models import Corpus, MediaRoot, Recording, Segment, Speaker
from corpus.models.corpora import UNDETERMINED
from corpus.option_types import boundary
from corpus.options import IngestOptions
from corpus.reading.recordings import Examined, examine_or_blame, stamp
from corpus.reading.tables import refuse_workbook
from corpus.services.ingest_segments import Placed, store_segments
from corpus.services.ingest_speakers import apply_speaker_sheet, store_speakers
from corpus.services.naming import corpus_named, open_corpus
from corpus.services.recordings import Arrival, media_root_for
from corpus.services.reports import corpus_report
from voxloom.jobs.bulk import analyse
from voxloom.jobs.locks import advisory_lock
from voxloom.jobs.progress import Progress
from voxloom.jobs.registry import Outcome
from voxloom.speech.errors import BadFileError, VoxloomError
from voxloom.speech.languages import primary_code, standard_code
from voxloom.speech.parallel import map_in_order
from voxloom.speech.processor import piling_up, usable_cores

_MOST_PROBLEMS = 1000
_MANY_ROWS = 1000


@piling_up()
def ingest_corpus(options: IngestOptions, progress: Progress) -> Outcome:
    top = options.path if options.path and options.path.is_dir() else None
    within = boundary(is_from_web=options.is_from_web)
    reading = Reading(settings.VOXLOOM_HOME / "media" / "extracted", top, options.encoding, within, options.tier)
    sheet = []
    if options.speakers:
        refuse_workbook(options.speakers)
        sheet = list(read_speaker_sheet(options.speakers, reading.text(options.speakers)))
    progress.begin("Reading the rows")
    plan = plan_reading(options.path, reading, only=options.format) if options.path else Plan()
    problems, utterances = plan.problems, list[Utterance]()
    for found in read_all(plan, reading):
        problems.append(found) if isinstance(found, BadFileError) else utterances.append(found)
    language, utterances = _in_one_language(utterances, options, problems)

    with advisory_lock(f"intake of {options.corpus}"):
        examined = _examine(utterances, options, progress)
        placed = _place(utterances, examined, options, problems)
        if options.path and not placed:
            raise _nothing_taken(options, problems)
        with progress.commit():
            corpus = _open(options, language, reading.licence) if options.path else corpus_named(options.corpus)
            speakers = store_speakers(corpus, [row.utterance for row in placed])
            if options.speakers:
                problems += apply_speaker_sheet(corpus, options.speakers, sheet)
        counts = store_segments(corpus, placed, speakers, progress)
    if counts["added"] > _MANY_ROWS:
        analyse(Recording, Segment, Speaker)
    notes = ["Its language is not known; run this again with --language."] * (corpus.language == UNDETERMINED)
    report = corpus_report(corpus) | counts
    report |= {
        "formats": sorted(set(plan.files.values())),
        "passed_over": list(map(str, plan.passed_over)),
        "notes": notes,
    }
    return Outcome.with_problems(report, _capped(problems))


def _in_one_language(
    utterances: list[Utterance], options: IngestOptions, problems: list[BadFileError]
) -> tuple[str | None, list[Utterance]]:
    codes = {}
    for named in {utterance.language for utterance in utterances} - {"", UNDETERMINED}:
        with suppress(VoxloomError):  # Some corpora write "English".
            codes[named] = standard_code(named)
    languages = sorted({primary_code(code) for code in codes.values()})
    if len(languages) < 2:
        known = Corpus.objects.filter(name=options.corpus).values_list("language", flat=True).first() or ""
        if options.language or primary_code(known) in languages:
            return options.language, utterances
        return (min(codes.values(), key=len) if codes else None), utterances
    if not options.language:
        raise VoxloomError(
            f"{options.path}: it is in {', '.join(languages)}, and a corpus has one language; give --language"
        )
    others = {named for named, code in codes.items() if primary_code(code) != primary_code(options.language)}
    problems += [
        row.fault(f"it is in {row.language}; take it into another corpus")
        for row in utterances
        if row.language in others
    ]
    return options.language, [row for row in utterances if row.language not in others]


def _examine(
    utterances: Sequence[Utterance], options: IngestOptions, progress: Progress
) -> dict[str, Examined | BadFileError]:
    """A file whose size and date are as they were is not read again."""
    files = dict.fromkeys(utterance.audio for utterance in utterances)
    found: dict[str, Examined | BadFileError] = {}
    known = Recording.objects.filter(corpus__name=options.corpus, is_replaced=False).order_by()
    for root, path, *rest in known.values_list("root__path", "path", *Examined._fields).iterator(5000):
        with suppress(BadFileError):
            if (file := f"{root.rstrip('/')}/{path}") in files and stamp(file) == (rest[1], rest[2]):
                found[file] = Examined(*rest)
    new = [file for file in files if file not in found]
    progress.begin(f"Measuring {len(new):,} audio files", len(new))
    for examined, file in zip(
        map_in_order(examine_or_blame, new, processes=options.processes or usable_cores()), new, strict=True
    ):
        found[file] = examined
        progress.advance()
    return found


def _place(
    utterances: Sequence[Utterance],
    examined: dict[str, Examined | BadFileError],
    options: IngestOptions,
    problems: list[BadFileError],
) -> list[Placed]:
    good = []
    for utterance in utterances:
        try:
            if isinstance(file := examined[utterance.audio], BadFileError):
                raise ValueError(file)
            if not utterance.audio.isprintable():
                raise ValueError(f"{utterance.audio!r} has a control character in its name, or is not UTF-8; rename it")
            good.append((utterance, span_of(utterance, file.length), file, channel_of(utterance, file.channels)))
        except ValueError as error:
            problems.append(utterance.fault(error))
    roots = _roots({utterance.audio.rpartition("/")[0] for utterance, *_ in good}, options.path)
    placed = []
    for utterance, span, file, channel in good:
        root = roots[utterance.audio.rpartition("/")[0]]
        path = utterance.audio.removeprefix(root.path).lstrip("/")
        placed.append(Placed(utterance, span, Arrival(root, path, file, channel, utterance.recording)))
    return placed


def _roots(folders: Iterable[str], named: Path | None) -> dict[str, MediaRoot]:
    """Requests may read whatever is under a root, so one is no wider than the audio that lies together in it."""
    together = defaultdict(list)
    for folder in folders:
        is_inside = named and f"{folder}/".startswith(f"{named}/")
        together[str(named) if is_inside else "/".join(folder.split("/")[:4])].append(folder)
    roots: dict[str, MediaRoot] = {}
    for top, own in together.items():
        root = media_root_for(Path(top if top == str(named) else os.path.commonpath(own) or "/"))
        roots |= dict.fromkeys(own, root)
    return roots


def _open(options: IngestOptions, language: str | None, found_licence: str) -> Corpus:
    is_new = not Corpus.objects.filter(name=options.corpus).exists()
    return open_corpus(options.corpus, language=language, licence=options.licence or found_licence * is_new)


def _nothing_taken(options: IngestOptions, problems: list[BadFileError]) -> VoxloomError:
    if not problems:
        return VoxloomError(f"{options.path}: it has no rows with speech in them; check the file")
    return VoxloomError("\n".join(map(str, _capped(problems))) + "\nNothing was taken in.")


def _capped(problems: Sequence[BadFileError]) -> list[str]:
    distinct = list(dict.fromkeys(map(str, problems)))
    rest = len(distinct) - _MOST_PROBLEMS
    return distinct[:_MOST_PROBLEMS] + [f"and {rest:,} more rows that could not be used"] * (rest > 0)
