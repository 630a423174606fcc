"""Filters, declared once for the admin, the API and the command line."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from django.db.models import Q, QuerySet
from pydantic import Field, StringConstraints

from voxloom.jobs.registry import Options

Id = Annotated[int, Field(ge=1, lt=2**63)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=500)]
YesNo = Literal["yes", "no"]


@dataclass(frozen=True, slots=True)
class By:
    """What an option selects: a lookup that takes its value, or a function of that value."""

    condition: str | Callable[[Any], Q]

    def of(self, value: Any) -> Q:
        return Q((self.condition, value)) if isinstance(self.condition, str) else self.condition(value)


def whether(condition: Q) -> By:
    return By(lambda answer: condition if answer == "yes" else ~condition)


class Filter(Options):
    def narrow[Rows: QuerySet[Any]](self, rows: Rows) -> Rows:
        for name, field in type(self).model_fields.items():
            if (value := getattr(self, name)) not in (None, "", []):
                rows = rows.filter(*(mark.of(value) for mark in field.metadata if isinstance(mark, By)))
        return rows

    def cautions(self) -> list[str]:
        """What a person might not expect of this selection."""
        return []


class NameFilter(Filter):
    search: Annotated[Text, By("name__icontains")] = ""
