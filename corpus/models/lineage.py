"""Whose voice a segment may hold, and what it was derived from. Consent and the leak check both follow this."""

from collections.abc import Collection
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.expressions import RawSQL

from corpus.models.sessions import Recording, Turn

_LINEAGE = """
    WITH RECURSIVE lineage(child, ancestor) AS (
        SELECT from_segment_id, to_segment_id FROM corpus_segment_derived_from
        UNION
        SELECT lineage.child, link.to_segment_id
        FROM lineage JOIN corpus_segment_derived_from link ON link.from_segment_id = lineage.ancestor
    )
    SELECT {} FROM lineage
"""
ANCESTRY = _LINEAGE.format("child, ancestor")
"""Each derived segment with each that it comes from, at any remove."""


def may_hold(speakers: Collection[int], every_segment: QuerySet[Any]) -> Q:
    """Their own segments, those in which they speak at the same time, and all that was derived from these.

    A segment with no speaker may hold the voice of anyone in its session. An ingested session has no turns, and
    only its segments say who was there.
    """
    theirs = every_segment.filter(speaker__any=speakers, is_superseded=False)
    at_once = theirs.filter(recording=OuterRef("recording"), start__lt=OuterRef("end"), end__gt=OuterRef("start"))
    sessions = Turn.objects.filter(speaker__any=speakers).order_by().values("session")
    shared = Recording.objects.filter(session__in=sessions.union(theirs.order_by().values("recording__session")))
    heard = Q(speaker__isnull=False, speaker__any=speakers) | Q(speaker=None, recording__in=shared) | Q(Exists(at_once))
    sql, parameters = every_segment.filter(heard).order_by().values("pk").query.sql_with_params()
    derived = f"{_LINEAGE.format('child')} WHERE EXISTS (SELECT FROM ({sql}) source(id) WHERE id = ancestor)"
    return heard | Q(pk__in=RawSQL(derived, parameters))
