"""Finding a page of a filtered list without walking the whole table.

Asked for a page in some order, PostgreSQL walks that order until the page is full. For a rare word, or a corpus
that was added last, that is most of the table. Asked for no order, it can use the filter's own index.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction
from django.db.models import F, IntegerField, QuerySet

FEW = 10_000
"""Lists count this many rows, and no more."""

_SHORT_WALK = 30_000
_EARLY_ROWS = 1001


class Probe:
    def __init__(self, rows: QuerySet[Any], *, after: int = 0) -> None:
        self._rows = rows = rows.filter(pk__gt=after) if after else rows
        ids, self._early = rows.values_list("pk", flat=True), list[int]()
        if isinstance(rows.model._meta.pk, IntegerField):
            # For what most rows have, a short walk finds enough sooner than its index could be read.
            every = rows.model._base_manager.order_by("pk").values_list("pk", flat=True)
            start = every.filter(pk__gt=after).first() or 0
            self._early = list(ids.filter(pk__lt=start + _SHORT_WALK).order_by("pk")[: FEW + 1])
        with through_indexes():
            self._found = self._early if len(self._early) > FEW else list(ids.order_by()[: FEW + 1])

    @property
    def count(self) -> int | None:
        """None if there are more than `FEW`."""
        return len(self._found) if len(self._found) <= FEW else None

    def first(self, count: int) -> QuerySet[Any]:
        """Rows among which are the first `count`, in their order, and which are quick to sort."""
        if self.count is not None:
            return self._rows.filter(pk__any=self._found)
        is_by_id = self._rows.query.order_by in {("id",), ("pk",)}
        if is_by_id and count <= len(self._early):
            return self._rows.filter(pk__any=self._early[:count])
        if not is_by_id or count > _EARLY_ROWS:
            return self._rows
        # Enough rows are known that lie before this one, so the indexes need only show that none was missed.
        before = self._rows.filter(pk__lte=sorted(self._found)[count - 1])
        with through_indexes(bitmaps_only=False):
            return self._rows.filter(pk__any=list(before.order_by(F("pk") + 0).values_list("pk", flat=True)[:count]))


@contextmanager
def through_indexes(*, bitmaps_only: bool = True) -> Iterator[None]:
    """With a LIMIT, the planner expects to meet matches soon, and reads a whole table or index from its start."""
    # The cost that the others add would set off the JIT compiler.
    switches = ["enable_seqscan", "enable_mergejoin", *["enable_indexscan"] * bitmaps_only, "jit"]
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("".join(f"SET LOCAL {name} = off;" for name in switches))
        yield
        cursor.execute("".join(f"SET LOCAL {name} TO DEFAULT;" for name in switches))
