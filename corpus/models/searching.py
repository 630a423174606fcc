"""Search by words, whatever their case and accents."""

from typing import Any

from django.contrib.postgres.search import SearchQuery, SearchVectorField
from django.db import connection, models
from django.db.models import Func, Q

from voxloom.speech.text import is_unspaced

SEARCHED_CHARACTERS = 100_000
"""Of each text. PostgreSQL refuses a vector of more than a megabyte."""

_TEXT = "%(expressions)s"
# Built-in functions only, so that no extension is needed. Where a script has no spaces, each character is a word.
_WORDS = rf"""strip(to_tsvector('simple', regexp_replace(regexp_replace(
    CASE WHEN octet_length({_TEXT}) = length({_TEXT}) THEN left({_TEXT}, {SEARCHED_CHARACTERS}) ELSE regexp_replace(
        translate(replace(normalize(left({_TEXT}, {SEARCHED_CHARACTERS}), NFKD), 'ß', 'ss'),
            'łŁøØđĐıςħĦ', 'llooddiσhh'),
        '[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u00ad\u200c\u200d]', '', 'g') END,
    '[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]', ' \& ', 'g'), '[-./:<>@_&+~]', ' ', 'g')))"""


class Words(Func):
    template = _WORDS
    output_field = SearchVectorField()

    def as_sql(self, *args: Any, **kwargs: Any) -> Any:
        sql, parameters = super().as_sql(*args, **kwargs)
        return sql, (*parameters,) * _WORDS.count(_TEXT)


def words_of(text: str | Func) -> models.GeneratedField:
    return models.GeneratedField(expression=Words(text), output_field=SearchVectorField(), db_persist=True)


def holding_words(sought: str, *, fields: tuple[str, ...] = ("text",)) -> Q:
    """Rows in which each word that is sought begins some word."""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT tsvector_to_array({_WORDS % {'expressions': 's'}}) FROM CAST(%s AS text) s", [sought])
        (words,) = cursor.fetchone()
    if not words:
        return Q(pk__in=[])
    query = " & ".join("'{}':*".format(word.replace("\\", "\\\\").replace("'", "''")) for word in words)
    in_order = [
        Q(*((f"{field}__icontains", run) for field in fields), _connector="OR")
        for run in sought.split()
        if is_unspaced(run)
    ]
    return Q(Q(words=SearchQuery(query, config="simple", search_type="raw")), *in_order)
