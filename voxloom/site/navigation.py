"""The jobs on the home page, and the one sidebar of the dashboard's pages and the admin's lists."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse

from dashboard.catalogue import pages_for

_ORDER = "jobs", "corpus", "training", "augmentation", "simulation"
_STEPS = {
    "1. Take in recordings with transcripts, or a segmented corpus": ("build", "ingest"),
    "2. Split and freeze it": ("dataset",),
    "3. Add synthetic speech, or simulate conversations": ("augment", "timing", "simulate"),
    "4. Train on it, or take it elsewhere": ("train", "export"),
    "5. See what helped": ("evaluate", "ablate", "study"),
}


def home(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    return context | {"steps": _STEPS.items()}


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    pages = [
        {"title": page.title, "icon": page.icon, "link": reverse("dashboard", args=[name])}
        for name, page in pages_for(request.user).items()
    ]
    apps = sorted(admin.site.get_app_list(request), key=lambda app: [*_ORDER, app["app_label"]].index(app["app_label"]))
    lists = [
        {
            "title": app["name"],
            "separator": True,
            "items": [{"title": str(m["name"]), "link": m["admin_url"]} for m in app["models"]],
        }
        for app in apps
    ]
    return [{"title": "Dashboard", "items": pages}, *lists]
