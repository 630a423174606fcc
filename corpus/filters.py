"""The filters of each list. The admin, the API and `voxloom dataset` all use these."""

from datetime import date
from typing import Annotated, Any, Literal

from django.db.models import Max, Min, Q, QuerySet
from django.db.models.functions import Coalesce
from django.db.models.lookups import GreaterThanOrEqual, LessThanOrEqual
from pydantic import Field

from corpus.alignment.scores import Reason
from corpus.models import Corpus, Recording, Segment, Session, Speaker
from corpus.models.searching import holding_words
from corpus.models.segments import BADNESS, LENGTH, SegmentQuerySet
from corpus.reading.people import OLDEST, read_gender, spell_ages
from voxloom.jobs.filtering import By, Filter, Id, Text, YesNo, whether
from voxloom.jobs.probing import through_indexes
from voxloom.jobs.registry import Offering
from voxloom.speech.spans import to_samples

type Split = Literal["train", "dev", "test"]

Age = Annotated[int, Field(ge=0, le=OLDEST)]
Seconds = Annotated[float, Field(ge=0, le=1e6)]
Rate = Annotated[float, Field(ge=0, le=1e6)]
CORPORA = Offering(lambda: Corpus.objects.values_list("name", flat=True))

_WER = Coalesce("wer", -1.0)
STATUSES = {
    "unreviewed": Q(verdict=""),
    "kept": Q(verdict="", kept=True),
    "dropped": Q(verdict="", kept=False),
    "accepted": Q(verdict="accepted"),
    "rejected": Q(verdict="rejected"),
    "edited": Q(is_edited=True),
}


def _in_corpora(field: str = "corpus") -> By:
    """By ids that are looked up first, since the planner knows how common each id is."""
    return By(
        lambda names: Q((f"{field}__in", list(Corpus.objects.filter(name__in=names).values_list("pk", flat=True))))
    )


def _spoken_by(people: Q) -> Q:
    return Q(speaker__isnull=False, speaker__any=Speaker.objects.ids(people))


def _recorded(sessions: Q) -> Q:
    recordings = Recording.objects.filter(session__in=Session.objects.filter(sessions)).order_by()
    return Q(recording__any=list(recordings.values_list("pk", flat=True)))


def _named(names: list[str]) -> Q:
    return _spoken_by(Q(name__in=names) | (Q(source_id__in=names) & ~Q(source_id="")))


def _of_gender(gender: str) -> Q:
    return _spoken_by(Q(gender=(gender := read_gender(gender)))) | (Q(speaker=None, gender=gender) & ~Q(gender=""))


def _lacking(what: str) -> Q:
    undated = Q(recording__session__date=None)
    return {
        "speaker": Q(speaker=None),
        "gender": Q(gender="") & (Q(speaker=None) | Q(speaker__gender="")),
        "age": Q(age_min=None, speaker__age_min=None) & (Q(speaker__birth_year=None) | undated),
        "date": undated,
    }[what]


class CorpusFilter(Filter):
    search: Annotated[Text, By("name__icontains")] = ""
    language: Annotated[Text, By("language")] = ""


class SegmentChoice(Filter):
    """What a dataset may select by."""

    corpus: Annotated[list[Text], _in_corpora(), CORPORA] = []
    origin: Annotated[Literal["aligned", "ingested", "synthetic"] | None, By("origin")] = None
    source_split: Annotated[Split | None, By("source_split")] = None
    """Its split in the corpus that it came from."""
    speaker: Annotated[list[Text], By(_named)] = []
    """A name or a source id."""
    not_speaker: Annotated[list[Text], By(lambda names: ~_named(names))] = []
    """A name or a source id to leave out."""
    gender: Annotated[Text, By(_of_gender)] = ""
    accent: Annotated[Text, By(lambda accent: _spoken_by(Q(accent__icontains=accent)))] = ""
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
        if self.min_age is None and self.max_age is None:
            return rows
        least, most = self._ages
        fitting = Q(age_min__gte=least, age_max__lte=most)
        return _aged(rows, fitting, born_between=(least + 1, most)).filter(youngest__gte=least, oldest__lte=most)

    def cautions(self) -> list[str]:
        if self.min_age is None and self.max_age is None:
            return []
        least, most = self._ages
        rows, bands = super().narrow(Segment.objects.current()), set[tuple[int, int]]()
        for edge in {least, most + 1} - {0, OLDEST + 1}:
            split = _aged(rows, Q(age_min__lt=edge, age_max__gte=edge), born_between=(edge, edge))
            found = split.filter(youngest__lt=edge, oldest__gte=edge).order_by().values_list("youngest", "oldest")
            with through_indexes():
                bands.update(found[:100])
        spelled = ", ".join(spell_ages(*band) for band in sorted(bands))
        return [
            f"The ages {spell_ages(least, most)} split the age band {spelled}. Its segments are left out, "
            "since it is not known on which side they fall; ask for the whole band to have them."
        ] * bool(bands)

    @property
    def _ages(self) -> tuple[int, int]:
        return self.min_age or 0, OLDEST if self.max_age is None else self.max_age


def _aged(rows: SegmentQuerySet, stated: Q, *, born_between: tuple[int, int]) -> QuerySet[Any]:
    """The segments that may fit, found through their speakers: by a stated range, or by the age turned that year."""
    dates, (least, most) = Session.objects.aggregate(first=Min("date"), last=Max("date")), born_between
    may_fit = _spoken_by(stated) | stated
    born = (
        Q(birth_year__range=(dates["first"].year - most, dates["last"].year - least)) if dates["first"] else Q(pk=None)
    )
    if (births := Speaker.objects.filter(born).aggregate(first=Min("birth_year"), last=Max("birth_year")))["first"]:
        years = births["first"] + least, min(births["last"] + most, date.max.year)
        may_fit |= _spoken_by(born) & _recorded(Q(date__year__gte=years[0], date__year__lte=years[1]))
    return rows.filter(may_fit).with_ages()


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


class SpeakerFilter(Filter):
    corpus: Annotated[list[Text], _in_corpora(), CORPORA] = []
    flagged: Annotated[YesNo | None, whether(~Q(flag=""))] = None
    """Whether the name needs review."""
    gender: Annotated[Text, By(lambda gender: Q(gender=read_gender(gender)))] = ""
    accent: Annotated[Text, By("accent__icontains")] = ""
    min_age: Annotated[Age | None, By("age_min__gte")] = None
    """By the stated range. Segments are also filtered by year of birth."""
    max_age: Annotated[Age | None, By("age_max__lte")] = None
    training: Annotated[YesNo | None, whether(Q(consents_to_training=True, consent_withdrawn=False))] = None
    """Whether they consent to it."""
    cloning: Annotated[YesNo | None, whether(Q(consents_to_cloning=True, consent_withdrawn=False))] = None
    withdrawn: Annotated[YesNo | None, whether(Q(consent_withdrawn=True))] = None
    merged: YesNo | None = None
    """Those merged into others are listed only on request."""
    search: Annotated[Text, By(lambda words: holding_words(words, fields=("name",)))] = ""

    def narrow(self, rows: Any) -> Any:
        return super().narrow(rows).filter(merged_into__isnull=self.merged != "yes")


class SessionFilter(Filter):
    corpus: Annotated[list[Text], _in_corpora(), CORPORA] = []
    since: Annotated[date | None, By("date__gte")] = None
    until: Annotated[date | None, By("date__lte")] = None
    search: Annotated[Text, By(lambda words: holding_words(words, fields=("name", "title")))] = ""


class RecordingFilter(Filter):
    corpus: Annotated[list[Text], _in_corpora(), CORPORA] = []
    session: Annotated[Id | None, By("session")] = None
    search: Annotated[Text, By(lambda start: Q(name__startswith=start) | Q(path__startswith=start))] = ""
    """The beginning of its name or path."""


class TurnFilter(Filter):
    corpus: Annotated[list[Text], _in_corpora("session__corpus"), CORPORA] = []
    speaker: Annotated[list[Text], By(_named)] = []
    """A name or a source id."""
    speaker_id: Annotated[Id | None, By("speaker")] = None
    session: Annotated[Id | None, By("session")] = None
    since: Annotated[date | None, By("session__date__gte")] = None
    until: Annotated[date | None, By("session__date__lte")] = None
    search: Annotated[Text, By(holding_words)] = ""


class AlignmentFilter(Filter):
    corpus: Annotated[list[Text], _in_corpora("session__corpus"), CORPORA] = []
    session: Annotated[Id | None, By("session")] = None
    current: Annotated[YesNo | None, whether(Q(is_current=True))] = None
    recogniser: Annotated[Text, By("recogniser__icontains")] = ""


class DatasetFilter(Filter):
    name: Annotated[Text, By("name")] = ""
    version: Annotated[Id | None, By("version")] = None
    corpus: Annotated[Text, By("corpora__name"), CORPORA] = ""
    benchmark: Annotated[YesNo | None, whether(Q(is_benchmark=True))] = None
    search: Annotated[Text, By("name__icontains")] = ""


class CutFilter(Filter):
    dataset: Annotated[Id | None, By("dataset")] = None
    split: Annotated[Split | None, By("split")] = None
    segment: Annotated[Id | None, By(lambda segment: Q(segments__contains=[segment]))] = None
    """One that it was made from."""


class ChangeFilter(Filter):
    user: Annotated[Id | None, By("metadata__user")] = None
    segment: Annotated[Id | None, By(lambda pk: Q(pk__in=Segment(pk=pk).events.values("pgh_context")))] = None
    speaker: Annotated[Id | None, By(lambda pk: Q(pk__in=Speaker(pk=pk).events.values("pgh_context")))] = None
    session: Annotated[Id | None, By(lambda pk: Q(pk__in=Session(pk=pk).events.values("pgh_context")))] = None
    corpus: Annotated[Id | None, By(lambda pk: Q(pk__in=Corpus(pk=pk).events.values("pgh_context")))] = None
