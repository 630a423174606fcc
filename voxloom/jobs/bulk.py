"""Reading and writing many rows at once, where the ORM's cost for each row would tell."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Field, ForeignObject, Lookup, Model, QuerySet

_BATCH = 2000


@Field.register_lookup
@ForeignObject.register_lookup
class AnyOf(Lookup):
    """`id__any=ids` is `id__in=ids`, sent as one value. `ids` may also be a column that holds an array."""

    lookup_name = "any"
    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        column, parameters = self.process_lhs(compiler, connection)
        if hasattr(self.rhs, "as_sql"):
            array, more = compiler.compile(self.rhs)
            return f"{column} = ANY({array})", (*parameters, *more)
        if (kind := self.lhs.output_field.cast_db_type(connection)).endswith("int"):
            return f"{column} = ANY(%s::bigint[])", (*parameters, integer_array(self.rhs))
        return f"{column} = ANY(%s::{kind}[])", (*parameters, list(self.rhs))


def integer_array(numbers: Iterable[int]) -> str:
    return f"{{{','.join(map(str, numbers))}}}"


def stream_rows(rows: QuerySet[Any, Any]) -> Iterator[list[tuple[Any, ...]]]:
    """The rows of a `values_list`, in batches, as the driver gives them. The server finds the next meanwhile.

    Outside a transaction, it copies them all before it gives the first.
    """
    try:
        sql, parameters = rows.query.sql_with_params()
    except EmptyResultSet:
        return
    with connection.chunked_cursor() as cursor, ThreadPoolExecutor(1) as ahead:
        cursor.execute(sql, parameters)
        coming = ahead.submit(cursor.fetchmany, _BATCH)
        while batch := coming.result():
            coming = ahead.submit(cursor.fetchmany, _BATCH)
            yield batch


def reserve_ids(model: type[Model], count: int) -> list[int]:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT array_agg(nextval(name)) FROM pg_get_serial_sequence(%s, 'id') name, generate_series(1, %s)",
            [model._meta.db_table, count],
        )
        return cursor.fetchone()[0] or []


def copy_rows(model: type[Model], names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Insert `rows`, with JSON given as text. The fields that are not named take their defaults."""
    columns: list[Any] = [model._meta.get_field(name) for name in names]
    others: list[Any] = [
        field
        for field in model._meta.concrete_fields
        if field not in columns and not (field.primary_key or field.generated or field.null)
    ]
    defaults = [field.get_db_prep_save(field.get_default(), connection) for field in others]
    quoted = ", ".join(connection.ops.quote_name(field.column) for field in itertools.chain(columns, others))
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        cursor.copy(f"COPY {model._meta.db_table} ({quoted}) FROM STDIN") as copy,
    ):
        for row in rows:
            copy.write_row((*row, *defaults))


def analyse(*models: type[Model]) -> None:
    """After a large write, the planner would otherwise go on as if the tables were small."""
    with connection.cursor() as cursor:
        cursor.execute(f"ANALYZE (SKIP_LOCKED) {', '.join(model._meta.db_table for model in models)}")
