"""What the corpus's admin pages share."""

from collections.abc import Callable, Iterable
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from corpus.display import Rows
from corpus.models.segments import LISTEN
from voxloom.jobs.records import RecordAdmin
from voxloom.jobs.wording import spelled_hours
from voxloom.speech.spans import to_hours


class CorpusRecordAdmin(RecordAdmin):
    class Media:
        css = {"all": ["corpus/admin.css"]}
        js = ("corpus/play.js",)

    def get_list_display(self, request: HttpRequest) -> list[str]:
        return [name for name in self.list_display if name != "listen" or request.user.has_perm(LISTEN)]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [name for name in self.fields if name != "listen" or request.user.has_perm(LISTEN)]

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        """Django's own log misses the API, the review page and bulk actions."""
        if not self.has_view_permission(request):
            raise PermissionDenied
        if self.opts.model_name not in {"corpus", "segment", "session", "speaker"}:
            return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_change", object_id)
        return redirect(reverse("admin:corpus_change_changelist", query={self.opts.model_name: object_id}))

    def page(self, route: str, view: Callable[..., HttpResponse], *permissions: str) -> URLPattern:
        """A page of its own, named for its view. It needs these permissions besides viewing."""

        def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
            if not (self.has_view_permission(request) and request.user.has_perms(permissions)):
                raise PermissionDenied
            return view(request, **arguments)

        name = f"{self.opts.app_label}_{self.opts.model_name}_{view.__name__.removesuffix('_view')}"
        logged_in: Callable[..., HttpResponse] = self.admin_site.admin_view(guarded)
        return path(route, logged_in, name=name)

    def show(self, request: HttpRequest, template: str, **context: Any) -> HttpResponse:
        return render(request, template, self.admin_site.each_context(request) | {"opts": self.opts} | context)

    @admin.display(description="listen")
    def listen(self, row: Model) -> SafeString:
        return play_button(reverse(f"{row._meta.model_name}-audio", args=[row.pk]))

    @admin.display(description="hours", ordering="good_samples")
    def hours(self, row: Any) -> str:
        return spelled_hours(to_hours(row.good_samples))


def play_button(url: str) -> SafeString:
    return format_html('<button type="button" class="vl-play" data-audio="{}" aria-label="Play"></button>', url)


def links(*each: SafeString) -> SafeString:
    return format_html_join(" · ", "{}", ((one,) for one in each))


def paragraphs(texts: Iterable[str]) -> SafeString:
    return format_html_join("", "<p>{}</p>", ((text,) for text in texts))


def tables(each: Iterable[Rows]) -> SafeString:
    return format_html_join("", "{}", ((table(rows),) for rows in each if rows[1:]))


def table(rows: Rows) -> SafeString:
    return render_to_string("corpus/table.html", {"headings": rows[0], "rows": rows[1:]})
