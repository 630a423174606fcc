"""Finding a page of a filtered list without walking the whole table.

Asked for a page in some order, PostgreSQL walks that order until the page is full. For a rare word, or a corpus
that was added last, that is most of the table. Asked for no order, it can use the filter's own index.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction
from django.db.models import F, QuerySet

FEW = 10_000
"""Lists count this many rows, and no more."""

_SHORT_WALK = 30_000
_EARLY_ROWS = 1001


class Probe:
    def __init__(self, rows: QuerySet[Any], *, after: int = 0) -> None:
        self._rows = rows = rows.filter(pk__gt=after) if after else rows
        self._after = after
        with _through_indexes():
            self._found = list(rows.order_by().values_list("pk", flat=True)[: FEW + 1])

    @property
    def count(self) -> int | None:
        """None if there are more than `FEW`."""
        return len(self._found) if len(self._found) <= FEW else None

    def first(self, count: int) -> QuerySet[Any]:
        """Rows among which are the first `count`, in their order, and which are quick to sort."""
        if self.count is not None:
            return self._rows.filter(pk__any=self._found)
        if count > _EARLY_ROWS or self._rows.query.order_by not in {("id",), ("pk",)}:
            return self._rows
        ids, lowest = self._rows.values_list("pk", flat=True), self._rows.model._base_manager.order_by("pk")
        start = lowest.filter(pk__gt=self._after).values_list("pk", flat=True).first()
        if len(early := list(ids.filter(pk__lt=start + _SHORT_WALK)[:count])) < count:
            # Enough rows are known that lie before this one, so the indexes need only show that none was missed.
            bound = sorted(self._found)[count - 1]
            with _through_indexes():
                early = list(ids.filter(pk__lte=bound).order_by(F("pk") + 0)[:count])
        return self._rows.filter(pk__any=early)


@contextmanager
def _through_indexes() -> Iterator[None]:
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")
        yield
