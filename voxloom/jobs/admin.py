from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from unfold.admin import ModelAdmin

from voxloom.jobs.models import Run
from voxloom.jobs.running import reap_silent_runs


class RecordAdmin(ModelAdmin):
    """For rows that jobs make. They are never added or deleted by hand, and only `editable` fields change."""

    editable: tuple[str, ...] = ()

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return bool(self.editable and super().has_change_permission(request, obj))

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [name for name in self.fields if name not in self.editable]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        # A job may have written the other columns since this row was read.
        obj.save(update_fields=form.changed_data)


@admin.register(Run)
class RunAdmin(RecordAdmin):
    list_display = ("__str__", "state", "stage", "done", "host", "created_at", "finished_at")
    list_filter = ("state", "kind")
    fields = (
        "kind",
        "state",
        "stage",
        "done",
        "error",
        "options",
        "log",
        "host",
        "versions",
        "created_at",
        "finished_at",
    )

    @admin.display(description="done")
    def done(self, run: Run) -> str:
        return f"{run.progress:.0%}"

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        reap_silent_runs()
        response: HttpResponse = super().changelist_view(request, extra_context)
        return response
