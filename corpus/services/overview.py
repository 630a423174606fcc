"""What corpora hold, in sum. Sums are kept for each block of segments, so an edit recounts only its own."""

import functools
import itertools
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from datetime import date
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from django.db.models import Count, F, IntegerField, Max, Q, QuerySet, Sum
from django.db.models.functions import Cast, Ceil, Least

from corpus.models import Alignment, Revision, Segment, Session, Speaker
from corpus.models.corpora import NOT_FOR_TRAINING
from corpus.models.segments import LENGTH, SegmentQuerySet, judgement
from corpus.models.tallies import BLOCK
from corpus.services.history import events_of
from voxloom.speech.scoring import normaliser_named
from voxloom.speech.spans import SAMPLE_RATE

LONGEST_S, WORST_PERCENT = 30, 100
_RARE_CHARACTERS, _RARE_WORD = 1e-5, 2
_normalised = functools.lru_cache(maxsize=2**18)(normaliser_named("basic"))


class Amount(NamedTuple):
    segments: int = 0
    samples: int = 0

    def plus(self, other: "Amount") -> "Amount":
        return Amount(self.segments + other.segments, self.samples + other.samples)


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


class _Block(NamedTuple):
    corpus: int
    number: int
    revision: Hashable


def kinds(corpus: int | None) -> list[Kind]:
    described = [_revision(events_of(model)) for model in (Speaker, Session)]
    return _merged(_kinds, _blocks(corpus, *described))


def grades(corpus: int | None) -> list[Grade]:
    return _merged(_grades, _blocks(corpus))


def summed[R: Kind | Grade, K: Hashable](rows: Iterable[R], key: Callable[[R], K]) -> dict[K, Amount]:
    sums = defaultdict[K, Amount](Amount)
    for row in rows:
        name = key(row)
        sums[name] = sums[name].plus(row.amount)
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
    return _oddities(_blocks(corpus))


def _blocks(corpus: int | None, *besides: Hashable) -> tuple[_Block, ...]:
    # Who is withheld turns on where those who refuse speak, which may be in any block.
    refusing = Speaker.objects.refusing(NOT_FOR_TRAINING)
    theirs = Segment.objects.filter(speaker__any=refusing).aggregate(Count("pk"), Sum("pk"), Sum("version"))
    shared = hash((frozenset(refusing), *theirs.values(), *besides))
    revisions = Revision.objects.filter(Q(corpus=corpus) if corpus else Q()).order_by("corpus_id", "block")
    found = revisions.values_list("corpus", "block").annotate(Count("pk"), Max("pk"))
    return tuple(_Block(pk, number, (*own, shared)) for pk, number, *own in found)


def _revision(rows: QuerySet[Any]) -> Hashable:
    """The count too, since a row may be committed after one that has a higher id."""
    return tuple(rows.aggregate(Count("pk"), Max("pk")).values())


def _kept[T](count: Callable[[SegmentQuerySet], T]) -> Callable[[_Block], T]:
    """Remember the latest count of each block."""
    latest: dict[tuple[int, int], tuple[Hashable, T]] = {}

    def counted(block: _Block) -> T:
        if not (known := latest.get(place := (block.corpus, block.number))) or known[0] != block.revision:
            ids = block.number * BLOCK, (block.number + 1) * BLOCK - 1
            segments = Segment.objects.current().consented().filter(corpus=block.corpus, pk__range=ids)
            known = latest[place] = block.revision, count(segments.order_by())
        return known[1]

    return counted


@functools.lru_cache(maxsize=16)
def _merged(count: Callable[[_Block], list[Any]], blocks: tuple[_Block, ...]) -> list[Any]:
    """Rows that differ in nothing but their amounts become one."""
    rows: dict[Hashable, Any] = {}
    for row in itertools.chain.from_iterable(map(count, blocks)):
        known = rows.get(key := row[:-1])
        rows[key] = row._replace(amount=known.amount.plus(row.amount)) if known else row
    return list(rows.values())


@_kept
def _kinds(segments: SegmentQuerySet) -> list[Kind]:
    names = "origin verdict kept speaker speaker__gender gender youngest oldest recording__session__date"
    rows = segments.with_ages().values_list(*names.split()).annotate(Count("pk"), samples=Sum(LENGTH))
    return [
        Kind(
            origin, judgement(verdict, kept), speaker, gender or own, youngest, oldest, day, Amount(count, int(samples))
        )
        for origin, verdict, kept, speaker, gender, own, youngest, oldest, day, count, samples in rows
    ]


@_kept
def _grades(segments: SegmentQuerySet) -> list[Grade]:
    graded = segments.annotate(
        seconds=Least(LENGTH / SAMPLE_RATE, LONGEST_S, output_field=IntegerField()),
        percent=Cast(Ceil(F("cer") * 100 - 1e-9), IntegerField()),
    )
    rows = graded.values_list("verdict", "kept", "seconds", "percent").annotate(Count("pk"), samples=Sum(LENGTH))
    return [
        Grade(
            judgement(verdict, kept), seconds, percent and min(percent, WORST_PERCENT + 1), Amount(count, int(samples))
        )
        for verdict, kept, seconds, percent, count, samples in rows
    ]


@_kept
def _written(segments: SegmentQuerySet) -> pa.Table:
    """Each word as it is written, with its count. In Python, counting takes several times as long."""
    texts = pa.array(list(segments.values_list("text", flat=True)), pa.large_string())
    words = pc.list_flatten(pc.split_pattern(pc.replace_substring(texts, "\n", " "), " "))
    return pa.Table.from_struct_array(pc.value_counts(words))


@functools.lru_cache(maxsize=4)
def _oddities(blocks: tuple[_Block, ...]) -> tuple[list[tuple[str, str, int]], list[tuple[str, int]]]:
    if not blocks:
        return [], []
    written = (
        pa.concat_tables(map(_written, blocks)).group_by("values", use_threads=False).aggregate([("counts", "sum")])
    )
    by_count, words, characters = defaultdict(list), Counter[str](), Counter[str]()
    for word, count in zip(written["values"].to_pylist(), written["counts_sum"].to_pylist(), strict=True):
        by_count[count].append(word)
        for plain in _normalised(word).split():
            words[plain] += count
    for count, alike in by_count.items():
        characters.update({character: count * times for character, times in Counter("".join(alike)).items()})
    rare = max(_RARE_CHARACTERS * characters.total(), 1)
    odd = [
        (character, f"U+{ord(character):04X} {unicodedata.name(character, '').lower()}", count)
        for character, count in sorted(characters.items(), key=lambda row: row[::-1])
        if count <= rare or not (unicodedata.category(character)[0] in "LM" or character in ".,?!'’-")
    ]
    return odd, sorted(
        ((word, count) for word, count in words.items() if count <= _RARE_WORD), key=lambda row: row[::-1]
    )
