"""The usable hours that lists show, as expressions. Those of corpora and speakers come from the tallies."""

from typing import Any

from django.db.models import BigIntegerField, Func, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from corpus.models import Segment, Speaker, Tally
from corpus.models.corpora import NOT_FOR_TRAINING, UNWANTED_CLONE
from corpus.models.segments import JUDGED_GOOD, LENGTH


def with_totals[Rows: QuerySet[Any]](rows: Rows) -> Rows:
    """Adds `good_segments` and `good_samples` to corpora, speakers or sessions."""
    kind = rows.model._meta.model_name
    refusing = Q(speaker__in=Speaker.objects.filter(NOT_FOR_TRAINING | UNWANTED_CLONE))
    if kind == "session":
        segments = Segment.objects.current().filter(JUDGED_GOOD, ~refusing, recording__session=OuterRef("pk"))
        return rows.annotate(good_segments=_sum(segments, 1), good_samples=_sum(segments, LENGTH))
    tallies = Tally.objects.filter(Q((kind, OuterRef("pk"))), *[~refusing] * (kind == "corpus"))
    return rows.annotate(good_segments=_sum(tallies, "segments"), good_samples=_sum(tallies, "samples"))


def _sum(rows: QuerySet[Any], of: Any) -> Coalesce:
    total = Func(of, template="sum(%(expressions)s)::bigint", output_field=BigIntegerField())
    return Coalesce(Subquery(rows.order_by().values(total=total)), 0, output_field=BigIntegerField())
