"""The filters of every list but that of segments."""

from datetime import date
from typing import Annotated, Any

from django.db.models import Q

from corpus.filters.terms import CORPORA, Age, Split, in_corpora, named
from corpus.models import Corpus, Segment, Session, Speaker
from corpus.models.searching import holding_words
from corpus.reading.people import read_gender
from voxloom.jobs.filtering import By, Filter, Id, Text, YesNo, whether


class CorpusFilter(Filter):
    search: Annotated[Text, By("name__icontains")] = ""
    language: Annotated[Text, By("language")] = ""


class SpeakerFilter(Filter):
    corpus: Annotated[list[Text], in_corpora(), CORPORA] = []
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
    corpus: Annotated[list[Text], in_corpora(), CORPORA] = []
    since: Annotated[date | None, By("date__gte")] = None
    until: Annotated[date | None, By("date__lte")] = None
    search: Annotated[Text, By(lambda words: holding_words(words, fields=("name", "title")))] = ""


class RecordingFilter(Filter):
    corpus: Annotated[list[Text], in_corpora(), CORPORA] = []
    session: Annotated[Id | None, By("session")] = None
    search: Annotated[Text, By(lambda start: Q(name__startswith=start) | Q(path__startswith=start))] = ""
    """The beginning of its name or path."""


class TurnFilter(Filter):
    corpus: Annotated[list[Text], in_corpora("session__corpus"), CORPORA] = []
    speaker: Annotated[list[Text], By(named)] = []
    """A name or a source id."""
    speaker_id: Annotated[Id | None, By("speaker")] = None
    session: Annotated[Id | None, By("session")] = None
    since: Annotated[date | None, By("session__date__gte")] = None
    until: Annotated[date | None, By("session__date__lte")] = None
    search: Annotated[Text, By(holding_words)] = ""


class AlignmentFilter(Filter):
    corpus: Annotated[list[Text], in_corpora("session__corpus"), CORPORA] = []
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
