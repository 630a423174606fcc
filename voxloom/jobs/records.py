"""The base of every admin page for rows that jobs make."""

import hashlib
from collections.abc import Mapping
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Model, QuerySet, TextField
from django.db.models.constants import LOOKUP_SEP
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from unfold.admin import ModelAdmin
from unfold.widgets import UnfoldAdminTextInputWidget

from voxloom.jobs.filtering import Filter
from voxloom.jobs.listing import SEARCH, CappedPaginator, DeclaredFilters, Listing
from voxloom.jobs.models import Run
from voxloom.jobs.registry import LONGEST_TEXT

START_JOBS = "jobs.add_run"
CONTROL_RUNS = "jobs.change_run"

# Names are indexed, and PostgreSQL refuses an index entry of more than 2,704 bytes.
_LONGEST_LINE = 500


def link(words: object, page: str, /, *arguments: object, **query: Any) -> SafeString:
    return _link(words, reverse(f"admin:{page}", args=arguments, query=query))


def link_to_dashboard(page: str, /, **query: Any) -> SafeString:
    return _link("Dashboard", reverse("dashboard", args=[page], query=query))


def _link(words: object, url: str) -> SafeString:
    return format_html('<a class="text-primary-600" href="{}">{}</a>', url, words)


def link_to_start(words: str, kind: str, options: Mapping[str, Any]) -> SafeString:
    """To a job's form, filled in."""
    return link(
        words, "jobs_run_start", kind, **{key: value for key, value in options.items() if value not in (None, "", [])}
    )


class UnstaleForm(forms.ModelForm):  # type: ignore[type-arg]
    """Refuses to save over what someone else changed after it was opened."""

    seen = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._names = [name for name in self.fields if name != "seen"]
        self.initial["seen"] = self._digest(self.instance)

    def clean(self) -> None:
        super().clean()
        for name in self.changed_data:
            is_paragraph = isinstance(self.fields[name].widget, forms.Textarea)
            longest = LONGEST_TEXT if is_paragraph else _LONGEST_LINE
            if isinstance(value := self.cleaned_data.get(name), str) and len(value) > longest:
                self.add_error(name, f"Give at most {longest:,} characters.")
        if not self.instance.pk:
            return
        # The admin's transaction holds this lock until the row is saved.
        now = type(self.instance)._base_manager.select_for_update(no_key=True).get(pk=self.instance.pk)
        if self.data.get("seen", self._digest(now)) != self._digest(now):
            theirs = [name for name in self._names if self.cleaned_data.get(name) != getattr(now, name)]
            raise forms.ValidationError(
                "Someone changed this after you opened it, so nothing was saved. Load the page again to edit theirs. "
                + " ".join(f"Its {self[name].label.lower()} is now “{getattr(now, name)}”." for name in theirs)
            )

    def edited(self) -> list[str]:
        """A browser sends line breaks back as CRLF, which is no edit."""
        for name in self.changed_data:
            if isinstance(value := getattr(self.instance, name, None), str):
                setattr(self.instance, name, value.replace("\r\n", "\n"))
        return [name for name in self._names if self.instance.serializable_value(name) != self.initial[name]]

    def _digest(self, row: Model) -> str:
        return hashlib.sha256(repr([row.serializable_value(name) for name in self._names]).encode()).hexdigest()


class RecordAdmin(ModelAdmin):
    """For rows that jobs make. They are never added or deleted by hand, and only `editable` fields change."""

    editable: tuple[str, ...] = ()
    paragraphs: tuple[str, ...] = ("text", "source", "consent_note")
    """The text fields that may have several lines."""
    filters: type[Filter] | None = None
    form = UnstaleForm
    change_form_before_template = "jobs/seen.html"
    paginator = CappedPaginator
    list_filter_submit = True
    list_per_page = 50
    list_max_show_all = 0
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return bool(self.editable and super().has_change_permission(request, obj))

    def has_start_permission(self, request: HttpRequest, object_id: Any = None) -> bool:
        return request.user.has_perm(START_JOBS)

    def outcomes_of(self, request: HttpRequest, run: Run) -> QuerySet[Any]:
        """A run's page lists these, if they have a `go_to`."""
        rows: QuerySet[Any] = self.get_queryset(request)
        return rows.filter(run=run) if hasattr(self.model, "run") else rows.none()

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[Listing]:
        return Listing

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        return [DeclaredFilters] if self.filters else []

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest) -> bool:
        """Django would take any lookup from the address, such as a regular expression to try on every row."""
        return LOOKUP_SEP not in lookup and bool(super().lookup_allowed(lookup, value, request))

    def get_search_fields(self, request: HttpRequest) -> list[str]:
        return [SEARCH] if self.filters and SEARCH in self.filters.model_fields else []

    def get_search_results(self, request: HttpRequest, rows: QuerySet[Any], term: str) -> tuple[QuerySet[Any], bool]:
        """A list has already been searched by its filters. This is for another form's autocomplete."""
        if self.filters and "term" in request.GET:
            rows = self.filters.model_validate({SEARCH: term.replace("\0", "")[:500]}).narrow(rows)
        return rows, False

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if isinstance(db_field, TextField) and db_field.name not in self.paragraphs:
            kwargs["widget"] = UnfoldAdminTextInputWidget
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [name for name in self.fields if name not in self.editable]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        # A job may have written the other columns since this row was read.
        obj.save(update_fields=form.edited() if change else None)
