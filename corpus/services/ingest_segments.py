"""Storing ingested rows, so that a repeat adds nothing and a correction replaces only what nobody has touched."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from corpus.alignment.scores import Reason
from corpus.formats.names import free_name
from corpus.formats.utterances import Utterance
from corpus.models import Corpus, Recording, Segment, Session
from corpus.services.ingest_speakers import Known
from corpus.services.recordings import Arrival, store_recordings
from voxloom.jobs.bulk import copy_rows
from voxloom.jobs.progress import Progress
from voxloom.speech.spans import Span

_BATCH = 5000
_COLUMNS = (
    "corpus recording start end speaker text origin source_key source_split gender age_min age_max attributes "
    "kept reason"
)


class Placed(NamedTuple):
    utterance: Utterance
    span: Span
    arrival: Arrival


class _Stored(NamedTuple):
    id: int
    source_key: str
    start: int
    end: int
    speaker: int | None
    is_superseded: bool
    is_edited: bool
    verdict: str

    @property
    def is_touched(self) -> bool:
        return self.is_edited or bool(self.verdict)

    def gives_way_to(self, span: Span, speaker: int | None) -> bool:
        """Whether a new row is most likely this one, corrected."""
        shared = min(self.end, span.end) - max(self.start, span.start)
        shorter, longer = sorted([span.length, self.end - self.start])
        return shared > shorter / 2 and (speaker == self.speaker or shared > 0.9 * longer)


def store_segments(corpus: Corpus, placed: Sequence[Placed], speakers: Known, progress: Progress) -> dict[str, int]:
    counts = Counter(added=0, unchanged=0, replaced=0, curated=0)
    progress.begin(f"Storing {len(placed):,} segments", len(placed))
    for batch in _batches(placed):
        with progress.commit():
            arrivals = {(row.arrival.path, row.arrival.root.pk, row.arrival.channel): row.arrival for row in batch}
            ids = dict(zip(arrivals, store_recordings(corpus, list(arrivals.values())), strict=True))
            rows: dict[int, dict[str, Placed]] = defaultdict(dict)
            for row in batch:
                rows[ids[row.arrival.path, row.arrival.root.pk, row.arrival.channel]].setdefault(_key(row), row)
            _store(corpus, rows, speakers, counts)
            _open_sessions(corpus, [pk for pk, own in rows.items() if any(map(_is_part, own.values()))])
        progress.advance(len(batch))
    return dict(counts)


def _batches(placed: Sequence[Placed]) -> Iterator[list[Placed]]:
    """All the rows of one recording are in one batch, and so in one transaction."""
    by_file, batch = defaultdict(list), list[Placed]()
    for row in placed:
        by_file[row.arrival.examined.checksum].append(row)
    for own in by_file.values():
        batch += own
        if len(batch) >= _BATCH:
            yield batch
            batch = []
    if batch:
        yield batch


def _key(row: Placed) -> str:
    return hashlib.sha256(
        f"{row.span[0]} {row.span[1]} {row.utterance.speaker}\n{row.utterance.text}".encode()
    ).hexdigest()[:32]


def _is_part(row: Placed) -> bool:
    return row.span.length < row.arrival.examined.length and row.utterance.start is not None


def _store(corpus: Corpus, rows: dict[int, dict[str, Placed]], speakers: Known, counts: Counter[str]) -> None:
    stored = defaultdict(list)
    earlier = Segment.objects.filter(recording__any=rows).exclude(origin=Segment.Origin.ALIGNED).order_by("id")
    for recording, *values in earlier.select_for_update(no_key=True).values_list("recording", *_Stored._fields):
        stored[recording].append(_Stored(*values))
    new, replaced = [], set[int]()
    for recording, own in rows.items():
        live = [old for old in stored.get(recording, ()) if old.is_touched or not old.is_superseded]
        keys, unlisted = {old.source_key for old in live}, [old for old in live if old.source_key not in own]
        for key, (utterance, span, _) in own.items():
            speaker, usual_ages = speakers.get(utterance.speaker, (None, None))
            rivals = [old for old in unlisted if old.gives_way_to(span, speaker)] if key not in keys else []
            if key in keys or any(old.is_touched for old in rivals):
                counts["unchanged" if key in keys else "curated"] += 1
                continue
            replaced.update(old.id for old in rivals)
            ages = utterance.ages if utterance.ages and utterance.ages != usual_ages else (None, None)
            origin = "synthetic" if utterance.is_synthetic else "ingested"
            attributes = utterance.attributes | (
                {"accent": utterance.accent} if utterance.accent and not speaker else {}
            )
            about = (
                utterance.split,
                "" if speaker else utterance.gender,
                *ages,
                msgspec.json.encode(attributes).decode(),
            )
            judgement = (False, Reason.NOT_WRITTEN.value) if utterance.is_unlabelled else (True, "")
            new.append((corpus.pk, recording, *span, speaker, utterance.text, origin, key, *about, *judgement))
    Segment.objects.filter(pk__any=replaced).update(is_superseded=True)
    copy_rows(Segment, _COLUMNS.split(), new)
    counts.update(added=len(new), replaced=len(replaced))


def _open_sessions(corpus: Corpus, recordings: Sequence[int]) -> None:
    """A long recording is a session, with its channels."""
    by_name = defaultdict(list)
    for pk, name in Recording.objects.filter(pk__any=recordings, session=None).values_list("pk", "name"):
        by_name[name].append(pk)
    taken = set(corpus.sessions.values_list("name", flat=True)) if by_name else set()
    for name, channels in by_name.items():
        taken.add(name := free_name(name, taken))
        Recording.objects.filter(pk__in=channels).update(session=Session.objects.create(corpus=corpus, name=name))
