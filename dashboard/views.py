"""The ways into the dashboard. Each needs a login and the permissions of its page."""

import io
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path, re_path
from django.utils.safestring import mark_safe
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_safe

from corpus.models.segments import LISTEN
from dashboard.catalogue import pages_for, require_page, viewed

_PASSED_ON = "Content-Type", "Cache-Control", "ETag"


@require_safe
def first_page(request: HttpRequest) -> HttpResponse:
    return redirect("dashboard", next(iter(_some_pages(request))))


@require_safe
@ensure_csrf_cookie
def page(request: HttpRequest, page: str) -> HttpResponse:
    title = require_page(page, request.user).title
    context = {"title": title, "dash": mark_safe(_from_dash(request).get_data(as_text=True))}
    return render(request, "dashboard/page.html", admin.site.each_context(request) | context)


def dash(request: HttpRequest, route: str) -> HttpResponse:
    """Dash's scripts, layout and callbacks. A callback also checks the page that it is for."""
    _some_pages(request)
    answer = _from_dash(request)
    headers = {name: answer.headers[name] for name in _PASSED_ON if name in answer.headers}
    return HttpResponse(answer.get_data(), status=answer.status_code, headers=headers)


@require_safe
def download(request: HttpRequest, page: str, table: str, ending: str) -> HttpResponse:
    from dashboard.parts import Table
    from dashboard.tables import as_csv, as_latex

    if not (found := viewed(page, request.GET, request.user).named(Table, table)):
        raise Http404
    text, kind = (as_csv(found), "text/csv") if ending == "csv" else (as_latex(found), "application/x-tex")
    headers = {"Content-Disposition": f'attachment; filename="{found.name}.{ending}"'}
    return HttpResponse(text, content_type=f"{kind}; charset=utf-8", headers=headers)


@require_safe
def sample(request: Any) -> HttpResponseBase:
    from corpus.api.playing import play_cut
    from dashboard.pages.timing import sample_for

    require_page("timing", request.user)
    if not request.user.has_perm(LISTEN):
        raise PermissionDenied
    if not (cut := sample_for(request.GET, request.user)):
        raise Http404
    return play_cut(request, cut)


def _some_pages(request: HttpRequest) -> dict[str, Any]:
    if not (pages := pages_for(request.user)):
        raise PermissionDenied
    return pages


def _from_dash(request: HttpRequest) -> Any:
    from werkzeug import Response

    from dashboard.app import USER, dash_app

    environ = request.META | {"wsgi.input": io.BytesIO(request.body), "PATH_INFO": request.path, USER: request.user}
    return Response.from_app(dash_app().server, environ, buffered=True)


urlpatterns = [
    path("", first_page),
    re_path(r"^(?P<route>_dash-(?:layout|dependencies|update-component|component-suites/.+))$", dash),
    path("timing/sample.wav", sample),
    path("<slug:page>/", page, name="dashboard"),
    re_path(r"^(?P<page>\w+)/(?P<table>[\w-]+)\.(?P<ending>csv|tex)$", download),
]
