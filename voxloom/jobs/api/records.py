"""The base of every list of records."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from django.core.exceptions import ValidationError
from django.db.models import IntegerField
from drf_spectacular.utils import extend_schema, extend_schema_field, extend_schema_view
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.pagination import CursorPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ReadOnlyModelViewSet

from voxloom.jobs.api.access import ByAction
from voxloom.jobs.api.conventions import as_parameters, from_query
from voxloom.jobs.filtering import Filter
from voxloom.jobs.probing import FEW, Probe
from voxloom.speech.spans import to_hours, to_seconds


class Pages(CursorPagination):
    page_size, page_size_query_param, max_page_size = 100, "page_size", 1000

    def get_ordering(self, request: Request, queryset: Any, view: Any) -> tuple[str, ...]:
        return tuple(view.ordering)

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any] | None:
        cursor, size = self.decode_cursor(request), self.get_page_size(request) or 0
        try:
            # A page that is read backwards, or in another order than by a numbered id, is left to the planner.
            is_by_id = tuple(view.ordering) == ("id",) and isinstance(queryset.model._meta.pk, IntegerField)
            if cursor and (cursor.reverse or cursor.offset or not is_by_id):
                self._count = None
            else:
                probe = Probe(queryset.order_by(*view.ordering), after=int(cursor.position or 0) if cursor else 0)
                queryset, self._count = probe.first(size + 1), None if cursor else probe.count
            return super().paginate_queryset(queryset, request, view)
        except (ValueError, ValidationError) as error:
            raise NotFound(self.invalid_cursor_message) from error

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"count": self._count, **super().get_paginated_response(data).data})

    def get_paginated_response_schema(self, schema: Any) -> dict[str, Any]:
        page = super().get_paginated_response_schema(schema)
        page["properties"]["count"] = {
            "type": "integer",
            "nullable": True,
            "description": f"On the first page, up to {FEW:,}.",
        }
        return page


class Records(ReadOnlyModelViewSet):  # type: ignore[type-arg]
    filters: ClassVar[type[Filter]] = Filter
    permissions: ClassVar[Mapping[str, Sequence[str]]] = {}
    """By action, those that are needed besides viewing."""
    ordering: Sequence[str] = ("id",)
    lookup_value_regex = "[0-9]{1,18}"
    pagination_class = Pages
    permission_classes = (ByAction,)

    def __init_subclass__(cls) -> None:
        extend_schema_view(list=extend_schema(parameters=as_parameters(cls.filters)))(cls)

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        chosen = from_query(self.filters, request)
        page = self.paginate_queryset(chosen.narrow(self.get_queryset())) or []
        response = self.get_paginated_response(self.get_serializer(self.prepared(page), many=True).data)
        if cautions := chosen.cautions():
            response.data["notes"] = cautions
        return response

    def retrieve(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return Response(self.get_serializer(self.prepared([self.get_object()])[0]).data)

    def prepared(self, rows: Sequence[Any]) -> Sequence[Any]:
        """Add to the rows of one page whatever is best fetched for all of them at once."""
        return rows


def whole(record: Any, *without: str, **extra: Any) -> type[serializers.ModelSerializer]:  # type: ignore[type-arg]
    """A serializer of all the record's fields, but for those named."""
    meta = type("Meta", (), {"model": record, "exclude": without})
    return type(f"{record.__name__}Serializer", (serializers.ModelSerializer,), {"Meta": meta, **extra})


@extend_schema_field(float)
class Seconds(serializers.ReadOnlyField):
    def to_representation(self, value: int) -> float:
        return to_seconds(value)


@extend_schema_field(float)
class Hours(serializers.ReadOnlyField):
    def to_representation(self, value: int) -> float:
        return to_hours(value)
