"""What corpora hold, in sum. The sums are kept until a segment, a speaker or a session changes."""

import functools
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from datetime import date
from typing import Any, NamedTuple

from django.db.models import Count, F, IntegerField, Max, Q, Sum
from django.db.models.functions import Cast, Ceil, Least

from corpus.models import Alignment, Corpus, Segment, Session, Speaker
from corpus.models.segments import LENGTH, SegmentQuerySet
from corpus.services.history import events_of
from voxloom.jobs.bulk import stream_rows
from voxloom.speech.scoring import normaliser_named
from voxloom.speech.spans import SAMPLE_RATE

LONGEST_S, WORST_PERCENT = 30, 100
_RARE_CHARACTERS, _RARE_WORD = 1e-5, 2


class Amount(NamedTuple):
    segments: int = 0
    samples: int = 0


class Kind(NamedTuple):
    """Some segments that are alike in all but their length and score."""

    origin: str
    status: str
    speaker: int | None
    gender: str
    youngest: int | None
    oldest: int | None
    day: date | None
    amount: Amount

    @property
    def is_usable(self) -> bool:
        return self.status in {"kept", "accepted"}


class Grade(NamedTuple):
    """Some segments of one status, length and score."""

    status: str
    seconds: int
    """Rounded down. `LONGEST_S` stands for all that are longer too."""
    percent: int | None
    """The CER, rounded up. One more than `WORST_PERCENT` stands for all that are worse."""
    amount: Amount


def kinds(corpus: int | None) -> list[Kind]:
    version = _version()
    return [kind for pk in _corpora(corpus) for kind in _kinds(pk, version)]


def grades(corpus: int | None) -> list[Grade]:
    version = _version()
    return [grade for pk in _corpora(corpus) for grade in _grades(pk, version)]


def summed[R: Kind | Grade, K: Hashable](rows: Iterable[R], key: Callable[[R], K]) -> dict[K, Amount]:
    sums = defaultdict[K, Amount](Amount)
    for row in rows:
        (segments, samples), more = sums[name := key(row)], row.amount
        sums[name] = Amount(segments + more.segments, samples + more.samples)
    return sums


def kept_at(rows: Iterable[Grade], percent: int) -> Amount:
    """What a limit on the CER would keep. A person's verdict wins, and a segment with no score stays as it is."""

    def is_kept(row: Grade) -> bool:
        if row.percent is None or row.status in {"accepted", "rejected"}:
            return row.status in {"accepted", "kept"}
        return row.percent <= percent

    return summed(rows, is_kept)[True]


def yields(corpus: int | None) -> list[dict[str, Any]]:
    """For each aligned session, the lowest first."""
    rows = Alignment.objects.filter(Q(session__corpus=corpus) if corpus else Q(), is_current=True)
    figures = {name: F(f"report__{name}") for name in ("kept_s", "audio_s", "kept_words", "words")}
    found: list[Any] = list(rows.values("session", name=F("session__name"), **figures))
    return sorted(
        (row | {"share": row["kept_s"] / max(row["audio_s"], 1e-9)} for row in found), key=lambda row: row["share"]
    )


def oddities(corpus: int | None) -> tuple[list[tuple[str, str, int]], list[tuple[str, int]]]:
    """The odd characters of the segments, with their names, and the rare words. The rarest are first."""
    # A verdict changes no text, and a curator gives thousands.
    rewritten = events_of(Segment).exclude(text=F("pgh_obj__text")).aggregate(last=Max("pk"))["last"]
    return _oddities(tuple(_corpora(corpus)), (rewritten, *_version()[1:]))


def _corpora(corpus: int | None) -> list[int]:
    return [corpus] if corpus else list(Corpus.objects.values_list("pk", flat=True))


def _version() -> tuple[Any, ...]:
    tables: Any = *map(events_of, (Segment, Speaker, Session)), Segment.objects, Alignment.objects
    return tuple(rows.aggregate(last=Max("pk"))["last"] for rows in tables)


def _segments(corpus: int) -> SegmentQuerySet:
    return Segment.objects.current().consented().filter(corpus=corpus).order_by()


def _status(verdict: str, kept: bool) -> str:
    return verdict or ("kept" if kept else "dropped")


@functools.lru_cache(maxsize=256)
def _kinds(corpus: int, version: Hashable) -> list[Kind]:
    names = "origin verdict kept speaker speaker__gender gender youngest oldest recording__session__date"
    rows = _segments(corpus).with_ages().values_list(*names.split()).annotate(Count("pk"), samples=Sum(LENGTH))
    return [
        Kind(origin, _status(verdict, kept), speaker, gender or own, youngest, oldest, day, Amount(count, int(samples)))
        for origin, verdict, kept, speaker, gender, own, youngest, oldest, day, count, samples in rows
    ]


@functools.lru_cache(maxsize=256)
def _grades(corpus: int, version: Hashable) -> list[Grade]:
    graded = _segments(corpus).annotate(
        seconds=Least(LENGTH / SAMPLE_RATE, LONGEST_S, output_field=IntegerField()),
        percent=Cast(Ceil(F("cer") * 100 - 1e-9), IntegerField()),
    )
    rows = graded.values_list("verdict", "kept", "seconds", "percent").annotate(Count("pk"), samples=Sum(LENGTH))
    return [
        Grade(_status(verdict, kept), seconds, percent and min(percent, WORST_PERCENT + 1), Amount(count, int(samples)))
        for verdict, kept, seconds, percent, count, samples in rows
    ]


@functools.lru_cache(maxsize=16)
def _counted(corpus: int, version: Hashable) -> tuple[Counter[str], Counter[str]]:
    """Its characters, and its words."""
    written, words, characters, normalise = Counter[str](), Counter[str](), Counter[str](), normaliser_named("basic")
    for batch in stream_rows(_segments(corpus).values_list("text")):
        written.update(" ".join(text for (text,) in batch).replace("\n", " ").split(" "))
    for word, count in written.items():
        for character in word:
            characters[character] += count
        for plain in normalise(word).split():
            words[plain] += count
    return characters, words


@functools.lru_cache(maxsize=16)
def _oddities(corpora: tuple[int, ...], version: Hashable) -> tuple[list[tuple[str, str, int]], list[tuple[str, int]]]:
    characters, words = (sum((_counted(pk, version)[kind] for pk in corpora), Counter[str]()) for kind in range(2))
    rare = max(_RARE_CHARACTERS * characters.total(), 1)
    odd = [
        (character, f"U+{ord(character):04X} {unicodedata.name(character, '').lower()}", count)
        for character, count in reversed(characters.most_common())
        if count <= rare or not (unicodedata.category(character)[0] in "LM" or character in ".,?!'’-")
    ]
    return odd, sorted(
        ((word, count) for word, count in words.items() if count <= _RARE_WORD), key=lambda row: row[::-1]
    )
