"""The kinds of value, and the conditions, that several filters have."""

from typing import Annotated, Literal

from django.db.models import Q
from pydantic import Field

from corpus.models import Corpus, Speaker
from corpus.reading.people import OLDEST
from voxloom.jobs.filtering import By
from voxloom.jobs.registry import Offering

type Split = Literal["train", "dev", "test"]

Age = Annotated[int, Field(ge=0, le=OLDEST)]
Seconds = Annotated[float, Field(ge=0, le=1e6)]
Rate = Annotated[float, Field(ge=0, le=1e6)]
CORPORA = Offering(lambda: Corpus.objects.values_list("name", flat=True))


def in_corpora(field: str = "corpus") -> By:
    """By ids that are looked up first, since the planner knows how common each id is."""
    return By(
        lambda names: Q((f"{field}__in", list(Corpus.objects.filter(name__in=names).values_list("pk", flat=True))))
    )


def spoken_by(people: Q) -> Q:
    return Q(speaker__isnull=False, speaker__any=Speaker.objects.ids(people))


def named(names: list[str]) -> Q:
    """A name that was merged into another still means that person."""
    people = Speaker.objects.filter(Q(name__in=names) | (Q(source_id__in=names) & ~Q(source_id="")))
    return Q(speaker__isnull=False, speaker__any=people.survivors())
