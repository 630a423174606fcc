"""A site with one of every record, and every URL that it has."""

import re

from django.contrib.auth.models import User
from django.urls import get_resolver
from django.utils.regex_helper import normalize

from corpus.filters import SegmentFilter
from corpus.models import Change, Cut, Dataset, Segment, Speaker
from corpus.services.editing import edit_segment
from corpus.services.reviewing import draw_sample
from tests.corpus.clips import freeze
from voxloom.jobs.models import Worker

OPEN_TO_ALL = {"/", "/health/", "/admin/login/"}


def add_one_of_each():
    Worker.objects.create(host="here", queues=["cpu"])
    draw_sample(SegmentFilter(), size=3, user=User.objects.first())
    edit_segment(Segment.objects.last().pk, {"text": "mended"}, version=None, user=None)
    Speaker.objects.filter(name="Norman").update(flag="unknown")
    freeze(corpus=["garden"], windows=True, dev=0, test=0)
    assert Change.objects.exists() and Cut.objects.exists()  # noqa: PT018


def every_url(patterns=None, prefix=""):
    """From the URL configuration, so that none can be added and go untested. Yields each with its view."""
    for pattern in patterns or get_resolver().url_patterns:
        ((route, _), *_) = normalize(pattern.pattern.regex.pattern)
        if hasattr(pattern, "url_patterns"):
            yield from every_url(pattern.url_patterns, prefix + route)
        elif not re.search(r"%\((url|content_type_id|app_label)\)", route):
            yield "/" + (prefix + route) % _arguments(prefix + route), pattern.callback


def _arguments(route):
    from django.apps import apps

    names = {name: model for model in apps.get_models() for name in _names(model)}
    model = next((names[part] for part in reversed(route.split("/")[:3]) if part in names), User)
    pk = model.objects.order_by("pk").values_list("pk", flat=True).first()
    return {"pk": pk, "object_id": pk, "id": pk, "later": Dataset.objects.get().pk, "kind": "dataset"}


def _names(model):
    is_ours = model._meta.app_label in {"auth", "corpus", "jobs"}
    return [model._meta.model_name, str(model._meta.verbose_name_plural)] * is_ours
