from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import slugify

from corpus.admin.pages import CorpusRecordAdmin, links
from corpus.filters import CorpusFilter
from corpus.models import Corpus
from corpus.services.hours import with_totals
from voxloom.jobs.models import Run
from voxloom.jobs.records import link


@admin.register(Corpus)
class CorpusAdmin(CorpusRecordAdmin):
    list_display = ("name", "language", "hours", "segments", "licence", "go_to")
    list_before_template = "corpus/corpus_tools.html"
    filters = CorpusFilter
    editable = ("licence", "source")
    fields = ("name", "language", "hours", "segments", "go_to", *editable, "created_at")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Corpus]:
        return with_totals(Corpus.objects.defer("roster"))

    def outcomes_of(self, request: HttpRequest, run: Run) -> QuerySet[Corpus]:
        return Corpus.objects.defer("roster").filter(
            name__in=[run.options["corpus"]] if run.kind in {"build", "ingest"} else []
        )

    @admin.display(description="usable segments", ordering="good_segments")
    def segments(self, corpus: Any) -> str:
        return link(f"{corpus.good_segments:,}", "corpus_segment_changelist", corpus=corpus.name, status="usable")

    @admin.display(description="go to")
    def go_to(self, corpus: Corpus) -> str:
        return links(
            link("Review", "corpus_segment_review", corpus=corpus.name),
            link("Speakers", "corpus_speaker_changelist", corpus=corpus.name),
            link("Sessions", "corpus_session_changelist", corpus=corpus.name),
            link("Freeze", "jobs_run_start", "dataset", corpus=corpus.name),
            link("Export", "jobs_run_start", "export", name=f"{corpus.name}@corpus", out=slugify(corpus.name)),
        )
