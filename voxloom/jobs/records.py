"""The base of every admin page for rows that jobs make."""

from typing import Any

from django.http import HttpRequest
from unfold.admin import ModelAdmin

START_JOBS = "jobs.add_run"


class RecordAdmin(ModelAdmin):
    """For rows that jobs make. They are never added or deleted by hand, and only `editable` fields change."""

    editable: tuple[str, ...] = ()

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return bool(self.editable and super().has_change_permission(request, obj))

    def has_start_permission(self, request: HttpRequest, object_id: Any = None) -> bool:
        return request.user.has_perm(START_JOBS)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [name for name in self.fields if name not in self.editable]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        # A job may have written the other columns since this row was read.
        obj.save(update_fields=form.changed_data)
