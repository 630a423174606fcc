"""What to review next, and what a random sample says about the rest."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q
from pydantic import Field

from corpus.filters import SegmentFilter
from corpus.models import Sample, Segment
from corpus.models.segments import BADNESS
from voxloom.jobs.probing import Probe
from voxloom.jobs.registry import Options
from voxloom.speech.errors import VoxloomError
from voxloom.speech.intervals import wilson_interval

_QUEUE = 50
_WRONG = Q(verdict="rejected") | Q(is_edited=True)


class SampleSize(Options):
    size: int = Field(100, ge=1, le=5000)


@dataclass(frozen=True, slots=True)
class Estimate:
    reviewed: int
    wrong: int
    """Rejected, or edited in any way."""
    rate: float | None = None
    low: float | None = None
    high: float | None = None


def worst_first(chosen: SegmentFilter, *, after: tuple[float, int] | None) -> list[tuple[float, int]]:
    """The score and id of the next few. Unless a status is asked for, those that have no verdict."""
    segments = chosen.narrow(Segment.objects.audible()).annotate(badness=BADNESS)
    segments = segments if chosen.status else segments.filter(verdict="")
    if after:
        segments = segments.filter(Q(badness__lt=after[0]) | Q(pk__lt=after[1]), badness__lte=after[0])
    return list(Probe(segments.order_by("-badness", "-pk")).first(_QUEUE).values_list("badness", "pk")[:_QUEUE])


def draw_sample(chosen: SegmentFilter, *, size: int, user: Any) -> Sample:
    """From the usable segments that nobody has touched: those that would reach a dataset unheard."""
    segments = chosen.narrow(Segment.objects.usable().untouched())
    if not (ids := list(segments.order_by("?").values_list("pk", flat=True)[:size])):
        raise VoxloomError("no kept, unreviewed segment passes these filters, so there is nothing to sample")
    filters = chosen.model_dump(mode="json", exclude_defaults=True)
    return Sample.objects.create(filters=filters, population=segments.count(), segments=ids, drawn_by=user)


def still_to_review(sample: Sample) -> list[int]:
    left = set(
        Segment.objects.audible().current().filter(pk__any=sample.segments, verdict="").values_list("pk", flat=True)
    )
    return [pk for pk in sample.segments if pk in left]


def estimate(sample: Sample) -> Estimate:
    judged = Segment.objects.filter(pk__any=sample.segments).touched()
    counts = judged.aggregate(reviewed=Count("pk"), wrong=Count("pk", filter=_WRONG))
    reviewed, wrong = counts["reviewed"], counts["wrong"]
    return (
        Estimate(reviewed, wrong, wrong / reviewed, *wilson_interval(wrong, reviewed)) if reviewed else Estimate(0, 0)
    )
