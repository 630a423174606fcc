from typing import Any
from uuid import UUID

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern
from django.views.decorators.http import require_POST

from corpus.admin.pages import CorpusRecordAdmin, table
from corpus.filters import ChangeFilter
from corpus.models import Change
from corpus.services import history
from voxloom.jobs.records import link
from voxloom.speech.errors import ConflictError

_SHOWN = 100


@admin.register(Change)
class ChangeAdmin(CorpusRecordAdmin):
    list_display = ("__str__", "who", "what", "created_at")
    sortable_by = ()
    filters = ChangeFilter
    change_form_outer_before_template = "corpus/revert.html"
    fields = ("who", "created_at", "what", "differences")

    def get_urls(self) -> list[URLPattern]:
        return [self.page("<uuid:pk>/revert/", require_POST(self.revert_view)), *super().get_urls()]

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        listing = super().get_changelist_instance(request)
        history.with_counts(history.with_authors(listing.result_list))
        return listing

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        if change := super().get_object(request, object_id, from_field):
            history.with_counts(history.with_authors([change]))
            change.may_be_reverted = request.user.has_perms(history.permissions_to_revert(change))
        return change

    def revert_view(self, request: HttpRequest, pk: UUID) -> HttpResponse:
        if not request.user.has_perms(history.permissions_to_revert(change := get_object_or_404(Change, pk=pk))):
            raise PermissionDenied
        try:
            pk = history.revert(change)
            messages.success(request, "Reverted, as the change below.")
        except ConflictError as error:
            messages.error(request, f"Nothing was reverted: {error}.")
        return redirect("admin:corpus_change_change", pk)

    @admin.display(description="who")
    def who(self, change: Any) -> str:
        return str(change.author or "a job")

    @admin.display(description="changed")
    def what(self, change: Any) -> str:
        return ", ".join(
            f"{count:,} {model._meta.verbose_name if count == 1 else model._meta.verbose_name_plural}"
            for model, count in change.counts.items()
        )

    @admin.display(description=f"differences (up to {_SHOWN} rows of each kind)")
    def differences(self, change: Change) -> str:
        rows = [
            (
                link(f"{row['record']} {row['id']}", f"corpus_{row['record']}_change", row["id"]),
                row["field"].removeprefix("is_").replace("_", " "),
                *("" if row[side] is None else str(row[side]) for side in ("before", "after")),
            )
            for row in history.described(change, most=_SHOWN)
        ]
        return table([("Record", "Field", "Before", "After"), *rows])
