from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern
from django.utils.text import slugify

from corpus.admin.pages import CorpusRecordAdmin, links, paragraphs, table
from corpus.display import comparison_rows, rule_rows, split_rows
from corpus.filters import CutFilter, DatasetFilter
from corpus.models import Cut, Dataset
from corpus.services.reports import dataset_report
from voxloom.jobs.records import link, link_to_start
from voxloom.jobs.wording import spelled_hours
from voxloom.speech.spans import to_seconds


@admin.register(Dataset)
class DatasetAdmin(CorpusRecordAdmin):
    list_display = ("__str__", "hours", "splits", "marks", "short_digest", "created_at", "go_to")
    list_before_template = "corpus/dataset_tools.html"
    sortable_by = ("created_at",)
    filters = DatasetFilter
    actions = ("compare",)
    fields = ("go_to", "split_table", "notes", "rules", "options", "digest", "licence", "corpora", "run", "created_at")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Dataset]:
        return Dataset.objects.with_consent()

    def get_urls(self) -> list[URLPattern]:
        return [self.page("<int:pk>/compare/<int:later>/", self.compare_view, "corpus.view_cut"), *super().get_urls()]

    def compare_view(self, request: HttpRequest, pk: int, later: int) -> HttpResponse:
        from corpus.services.comparing import compare_datasets

        report = compare_datasets(get_object_or_404(Dataset, pk=pk), get_object_or_404(Dataset, pk=later))
        title = f"{report['before']} to {report['after']}" + ": the same digest" * report["same_digest"]
        return self.show(request, "corpus/page.html", title=title, body=table(comparison_rows(report)))

    @admin.action(description="Compare two", permissions=["view"])
    def compare(self, request: HttpRequest, datasets: QuerySet[Dataset]) -> HttpResponse | None:
        if len(ids := sorted(datasets.values_list("pk", flat=True)[:3])) == 2:
            return redirect("admin:corpus_dataset_compare", *ids)
        messages.error(request, "Choose exactly two datasets to compare.")
        return None

    @admin.display(description="hours")
    def hours(self, dataset: Dataset) -> str:
        return spelled_hours(dataset.report["hours"])

    @admin.display(description="hours by split")
    def splits(self, dataset: Dataset) -> str:
        return ", ".join(f"{split} {hours}" for split, _, hours, _ in split_rows(dataset.report)[1:])

    @admin.display(description="marks")
    def marks(self, dataset: Any) -> str:
        marks = {
            "benchmark": dataset.is_benchmark,
            "test chosen by a recogniser": dataset.test_is_machine_chosen,
            "consent withdrawn": dataset.has_lost_consent,
        }
        return ", ".join(mark for mark in marks if marks[mark])

    @admin.display(description="digest")
    def short_digest(self, dataset: Dataset) -> str:
        return dataset.digest[:12]

    @admin.display(description="go to")
    def go_to(self, dataset: Dataset) -> str:
        job = dataset.recipe.get("job", "dataset")
        is_dealt = job == "dataset" and not dataset.is_benchmark and dataset.recipe.get("split_by") != "source"
        again = dataset.recipe | {"name": dataset.name, "splits_from": str(dataset) if is_dealt else None}
        return links(
            link("Cuts", "corpus_cut_changelist", dataset=dataset.pk),
            link("Export", "jobs_run_start", "export", name=dataset, out=slugify(f"{dataset.name}-{dataset.version}")),
            *(
                link(kind.capitalize(), "jobs_run_start", kind, dataset=dataset)
                for kind in ("train", "evaluate", "augment", "ablate", "simulate", "study")
            ),
            link_to_start("Next version", job, again),
        )

    @admin.display(description="splits")
    def split_table(self, dataset: Dataset) -> str:
        return table(split_rows(dataset.report))

    @admin.display(description="notes")
    def notes(self, dataset: Dataset) -> str:
        return paragraphs(dataset_report(dataset)["notes"])

    @admin.display(description="text rules")
    def rules(self, dataset: Dataset) -> str:
        return table(rule_rows(dataset.report))

    @admin.display(description="recipe")
    def options(self, dataset: Dataset) -> str:
        return "; ".join(
            f"{name}: {value}"
            for name, value in sorted(dataset.recipe.items())
            if value not in (None, "", []) and value is not False
        )

    @admin.display(description="licence")
    def licence(self, dataset: Dataset) -> str:
        return str(dataset.report["licence"])


@admin.register(Cut)
class CutAdmin(CorpusRecordAdmin):
    list_display = ("name", "listen", "dataset", "split", "text", "seconds")
    list_select_related = ("dataset",)
    sortable_by = ()
    filters = CutFilter
    fields = (*list_display, "conversation", "sources")

    @admin.display(description="text")
    def text(self, cut: Cut) -> str:
        return cut.without_audio.text

    @admin.display(description="seconds")
    def seconds(self, cut: Cut) -> str:
        return f"{to_seconds(cut.length):.1f}"

    @admin.display(description="segments")
    def sources(self, cut: Cut) -> str:
        return links(*(link(pk, "corpus_segment_change", pk) for pk in cut.segments))
