"""Admin lists that stay quick on millions of rows."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from django.contrib import admin, messages
from django.core.paginator import Page, Paginator
from django.db.models import OrderBy, QuerySet
from django.http import HttpRequest, QueryDict
from unfold.views import ChangeList

from voxloom.jobs.forms import OptionsForm
from voxloom.jobs.probing import FEW, Probe

SEARCH = "search"
"""The filter that the admin's search box fills."""


class CappedPaginator(Paginator):  # type: ignore[type-arg]
    template_name = "jobs/pagination.html"
    object_list: Any

    @cached_property
    def _probe(self) -> Probe:
        return Probe(self.object_list)

    @cached_property
    def count(self) -> int:
        return FEW if self._probe.count is None else self._probe.count

    @property
    def is_capped(self) -> bool:
        return self._probe.count is None

    def page(self, number: Any) -> Page[Any]:
        """The rows that are skipped are neither joined nor summed."""
        number = self.validate_number(number)
        start = (number - 1) * self.per_page
        ids = list(self._probe.first(start + self.per_page).values_list("pk", flat=True)[start : start + self.per_page])
        return Page(self.object_list.filter(pk__any=ids), number, self)


class Listing(ChangeList):  # type: ignore[misc]
    def get_ordering(self, request: HttpRequest, queryset: QuerySet[Any]) -> list[Any]:
        """Ties go the same way as the column, so that one index gives the whole order."""
        first, *rest = super().get_ordering(request, queryset)
        return (
            [first, "pk"] if isinstance(first, OrderBy) and not first.descending and rest == ["-pk"] else [first, *rest]
        )

    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        # The page's title then gives no count, which past the cap would be wrong.
        self.full_result_count = self.result_count
        if not self.multi_page:
            self.result_list = self.paginator.page(1).object_list


def asked_filters(request: HttpRequest) -> QueryDict:
    asked = request.GET.copy()
    if "q" in asked:
        asked.setlist(SEARCH, asked.getlist("q"))
    return asked


class DeclaredFilters(admin.ListFilter):
    """Shows and applies an admin's `filters`."""

    title = parameter_name = "filters"
    template = "jobs/filters.html"

    def __init__(self, request: HttpRequest, params: dict[str, Any], model: Any, model_admin: Any) -> None:
        super().__init__(request, params, model, model_admin)
        self._names = list(model_admin.filters.offered())
        self.form = OptionsForm(model_admin.filters, asked_filters(request))
        self.used_parameters = {name: params.pop(name) for name in self._names if name in params}

    def has_output(self) -> bool:
        return True

    def expected_parameters(self) -> list[str | None]:
        return [*self._names]

    def choices(self, changelist: Any) -> Iterator[Any]:
        yield {"fields": [field for field in self.form if field.name != SEARCH]}

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if not self.form.is_valid():
            for name, errors in self.form.errors.items():
                messages.error(request, f"{name}: {errors[0]}" if name in self._names else str(errors[0]))
            return queryset.none()
        if request.method == "GET":
            for caution in self.form.options.cautions():
                messages.warning(request, caution)
        narrowed: QuerySet[Any] = self.form.options.narrow(queryset)
        return narrowed
