"""A site with one of every record, and every URL that it has."""

import re

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.urls import get_resolver
from django.utils.regex_helper import normalize

from augmentation.models import Reply, Voice
from corpus.filters import SegmentFilter
from corpus.models import Change, Cut, Dataset, Segment, Speaker
from corpus.services.editing import edit_segment
from corpus.services.reviewing import draw_sample
from simulation.jobs import simulate, study
from simulation.models import Study
from simulation.options import TrialResult
from simulation.services.external import ask, tell
from tests.corpus.clips import freeze
from training import jobs
from training.models import TrainedModel
from voxloom.jobs.models import Run, Worker
from voxloom.jobs.running import run_job

_DASHBOARD = {"page": "corpus", "route": "_dash-layout", "table": "hours", "ending": "csv"}
OPEN_TO_ALL = {"/", "/health/", "/admin/login/"}


def add_one_of_each():
    Worker.objects.create(host="here", queues=["cpu"])
    draw_sample(SegmentFilter(), size=3, user=User.objects.first())
    edit_segment(Segment.objects.last().pk, {"text": "mended"}, version=None, user=None)
    Speaker.objects.filter(name="Norman").update(flag="unknown")
    freeze(corpus=["garden"], windows=True, dev=0, test=0)
    dataset, run = Dataset.objects.get(), Run.objects.first()
    model = TrainedModel.objects.create(name="m", dataset=dataset, trained_on=[], recipe={"metric": "wer"}, run=run)
    model.points.create(step=0, dev_error=0.5)
    (file := settings.VOXLOOM_HOME / "hypotheses.txt").write_text(
        f"{Cut.objects.first().name} <script>alert(1)</script>"
    )
    run_job(jobs.evaluate, jobs.evaluate.options(model=str(file), dataset="set", split="train"))
    assert Change.objects.exists()
    _add_synthetic_speech(dataset, run)
    _add_a_study()


def _add_synthetic_speech(dataset, run):
    """Bare rows, for the pages to show. The tests of augmentation make real ones."""
    segment, text = Segment.objects.first(), "<script>alert(1)</script>"
    reply = Reply.objects.create(llm=text, prompt={}, text=text, tokens_in=1, tokens_out=1, run=run)
    voice = Voice.objects.create(
        speaker=segment.speaker, reference_speaker=segment.speaker, is_clone=False, settings={}
    )
    voice.references.add(segment)
    paraphrase = reply.paraphrases.create(sentence=text, text=text)
    voice.utterances.create(segment=segment, source=segment, sentence=text, paraphrase=paraphrase, run=run)
    counts = "synthetic_cuts synthetic_hours real_cuts real_hours tried calibrated_on max_cer is_cloned"
    report = dict.fromkeys(counts.split(), 1) | {"llm": None, "tts": text, "verifier": text, "voices": []}
    report |= {"rejections": {text: 1}, "overused": {"share": 0, "words": []}}
    dataset.augmentations.create(dataset=dataset, report=report, run=run)
    dataset.ablations.create(name=text, options={}, run=run)


def _add_a_study():
    freeze("turns", corpus=["garden"], dev=0, test=0)
    run_job(simulate, simulate.options(dataset="turns", name="<script>alert(1)</script>", hours=0.02))
    run_job(study, study.options(name="<script>alert(1)</script>", external=True))
    tell(ask(Study.objects.get()), TrialResult(dev={"scwer": 0.2, "sccer": 0.1}))


def every_url(patterns=None, prefix=""):
    """From the URL configuration, so that none can be added and go untested. Yields each with its view."""
    for pattern in patterns or get_resolver().url_patterns:
        ((route, _), *_) = normalize(pattern.pattern.regex.pattern)
        if hasattr(pattern, "url_patterns"):
            yield from every_url(pattern.url_patterns, prefix + route)
        elif not re.search(r"%\((url|content_type_id|app_label)\)", route):
            yield "/" + (prefix + route) % _arguments(prefix + route), pattern.callback


def _arguments(route):
    names = {name: model for model in apps.get_models() for name in _names(model)}
    model = next((names[part] for part in reversed(route.split("/")[:3]) if part in names), User)
    pk = model.objects.order_by("pk").values_list("pk", flat=True).first()
    return {"pk": pk, "object_id": pk, "id": pk, "later": Dataset.objects.first().pk, "kind": "dataset"} | _DASHBOARD


def _names(model):
    is_ours = model._meta.app_label in {"augmentation", "auth", "corpus", "jobs", "simulation", "training"}
    return [model._meta.model_name, str(model._meta.verbose_name_plural).replace(" ", "-")] * is_ours
