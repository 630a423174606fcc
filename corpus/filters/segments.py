"""The filters of segments."""

from datetime import date
from typing import Annotated, Any, Literal

from django.db.models import Q
from django.db.models.functions import Coalesce
from django.db.models.lookups import GreaterThanOrEqual, LessThanOrEqual

from corpus.alignment.scores import Reason
from corpus.filters.terms import CORPORA, Age, Rate, Seconds, Split, in_corpora, named, spoken_by
from corpus.models import Recording, Segment, Session
from corpus.models.ages import OLDEST_AGE, YOUNGEST, Ages
from corpus.models.searching import holding_words
from corpus.models.segments import BADNESS, LENGTH
from corpus.reading.people import OLDEST, read_gender, spell_ages
from voxloom.jobs.filtering import By, Filter, Id, Text
from voxloom.jobs.probing import through_indexes
from voxloom.jobs.registry import Offering
from voxloom.speech.spans import to_samples

_WER = Coalesce("wer", -1.0)
STATUSES = {
    "unreviewed": Q(verdict=""),
    "kept": Q(verdict="", kept=True),
    "dropped": Q(verdict="", kept=False),
    "accepted": Q(verdict="accepted"),
    "rejected": Q(verdict="rejected"),
    "edited": Q(is_edited=True),
}


def _recorded(sessions: Q) -> Q:
    recordings = Recording.objects.filter(session__in=Session.objects.filter(sessions)).order_by()
    return Q(recording__any=list(recordings.values_list("pk", flat=True)))


def _of_gender(gender: str) -> Q:
    return spoken_by(Q(gender=(gender := read_gender(gender)))) | (Q(speaker=None, gender=gender) & ~Q(gender=""))


def _lacking(what: str) -> Q:
    undated = Q(recording__session__date=None)
    return {
        "speaker": Q(speaker=None),
        "gender": Q(gender="") & (Q(speaker=None) | Q(speaker__gender="")),
        "age": Q(age_min=None, speaker__age_min=None) & (Q(speaker__birth_year=None) | undated),
        "date": undated,
    }[what]


class SegmentChoice(Filter):
    """What a dataset may select by."""

    corpus: Annotated[list[Text], in_corpora(), CORPORA] = []
    origin: Annotated[Literal["aligned", "ingested", "synthetic"] | None, By("origin")] = None
    source_split: Annotated[Split | None, By("source_split")] = None
    """Its split in the corpus that it came from."""
    speaker: Annotated[list[Text], By(named)] = []
    """A name or a source id."""
    not_speaker: Annotated[list[Text], By(lambda names: ~named(names))] = []
    """A name or a source id to leave out."""
    gender: Annotated[Text, By(_of_gender)] = ""
    accent: Annotated[Text, By(lambda accent: spoken_by(Q(accent__icontains=accent)))] = ""
    """Any part of it."""
    min_age: Age | None = None
    """When it was recorded. The whole of the speaker's age range must fit."""
    max_age: Age | None = None
    min_seconds: Annotated[Seconds | None, By(lambda s: Q(GreaterThanOrEqual(LENGTH, to_samples(s))))] = None
    max_seconds: Annotated[Seconds | None, By(lambda s: Q(LessThanOrEqual(LENGTH, to_samples(s))))] = None
    min_cer: Annotated[Rate | None, By(lambda rate: Q(GreaterThanOrEqual(BADNESS, rate)))] = None
    """Against what the recogniser heard, from 0 to 1."""
    max_cer: Annotated[Rate | None, By(lambda rate: Q(LessThanOrEqual(BADNESS, rate)))] = None
    """Segments with no score pass."""
    min_wer: Annotated[Rate | None, By(lambda rate: Q(GreaterThanOrEqual(_WER, rate)))] = None
    max_wer: Annotated[Rate | None, By(lambda rate: Q(LessThanOrEqual(_WER, rate)))] = None
    since: Annotated[date | None, By(lambda day: _recorded(Q(date__gte=day)))] = None
    """The session's date, as YYYY-MM-DD."""
    until: Annotated[date | None, By(lambda day: _recorded(Q(date__lte=day)))] = None
    search: Annotated[Text, By(holding_words)] = ""
    """Words, or their beginnings, in any case and with or without accents."""

    def narrow(self, rows: Any) -> Any:
        rows = super().narrow(rows)
        return rows if self.min_age is None and self.max_age is None else rows.filter(Ages().within(*self._ages))

    def cautions(self) -> list[str]:
        if self.min_age is None and self.max_age is None:
            return []
        (least, most), ages = self._ages, Ages()
        rows, bands = super().narrow(Segment.objects.current()).order_by(), set[tuple[int, int]]()
        for edge in {least, most + 1} - {0, OLDEST + 1}:
            with through_indexes():
                some = list(rows.filter(ages.across(edge)).values_list("pk", flat=True)[:100])
            bands.update(Segment.objects.filter(pk__any=some).values_list(YOUNGEST, OLDEST_AGE))
        spelled = ", ".join(spell_ages(*band) for band in sorted(bands))
        return [
            f"The ages {spell_ages(least, most)} split the age band {spelled}. Its segments are left out, "
            "since it is not known on which side they fall; ask for the whole band to have them."
        ] * bool(bands)

    @property
    def _ages(self) -> tuple[int, int]:
        return self.min_age or 0, OLDEST if self.max_age is None else self.max_age


class _Status(Filter):
    status: (
        Literal["usable", "unreviewed", "kept", "dropped", "accepted", "rejected", "edited", "superseded"] | None
    ) = None
    """Kept and dropped are the machine's judgement of what nobody has reviewed."""


class SegmentFilter(SegmentChoice, _Status):
    reason: Annotated[Text, By("reason"), Offering(lambda: list(Reason))] = ""
    """Why the machine dropped it."""
    unknown: Annotated[Literal["speaker", "gender", "age", "date"] | None, By(_lacking)] = None
    speaker_id: Annotated[Id | None, By("speaker")] = None
    session: Annotated[Id | None, By("recording__session")] = None
    recording: Annotated[Id | None, By("recording")] = None

    def narrow(self, rows: Any) -> Any:
        rows = (
            super().narrow(rows).filter(STATUSES.get(self.status or "", Q()), is_superseded=self.status == "superseded")
        )
        return rows.usable() if self.status == "usable" else rows
