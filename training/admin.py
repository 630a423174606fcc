from typing import Any

from django.contrib import admin, messages
from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, reverse
from django.utils.safestring import SafeString

from corpus.admin.pages import CorpusRecordAdmin, links, paragraphs, play_button, table
from corpus.services.realigning import last_builds
from training.display import comparison_lines, comparison_rows, evaluation_rows, percent
from training.engines.plan import FASTCONFORMERS
from training.filters import EvaluationFilter, HypothesisFilter, TrainedModelFilter
from training.models import Evaluation, Hypothesis, TrainedModel
from training.options import CompareOptions
from training.services.reports import evaluation_report, model_report
from voxloom.jobs.records import link, link_to_start
from voxloom.speech.errors import VoxloomError


@admin.register(TrainedModel)
class TrainedModelAdmin(CorpusRecordAdmin):
    list_display = ("name", "base", "dataset", "dev_error", "marks", "created_at", "go_to")
    filters = TrainedModelFilter
    fields = (
        "go_to",
        "realign",
        "folder",
        "base",
        "parent",
        "dataset",
        "notes",
        "curve",
        "report",
        "recipe",
        "run",
        "created_at",
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[TrainedModel]:
        return TrainedModel.objects.with_consent().select_related("dataset")

    @admin.display(description="dev error")
    def dev_error(self, model: TrainedModel) -> str:
        return percent((model.report or {}).get("dev_error"))

    @admin.display(description="marks")
    def marks(self, model: Any) -> str:
        marks = {
            "unfinished": model.report is None,
            "consent withdrawn": model.has_lost_consent,
            "weights removed": not model.has_weights,
        }
        return ", ".join(mark for mark in marks if marks[mark])

    @admin.display(description="go to")
    def go_to(self, model: TrainedModel) -> str:
        base = [] if model.base in FASTCONFORMERS or model.base.lower().endswith((".yaml", ".yml")) else [model.base]
        return links(
            link("Evaluate", "jobs_run_start", "evaluate", model=model.name, dataset=model.dataset, and_model=base),
            link("Evaluations", "training_evaluation_changelist", model=model.pk),
        )

    @admin.display(description="align again with it")
    def realign(self, model: TrainedModel) -> str:
        built = last_builds(model.dataset.corpora.all())
        return links(*(link_to_start(o["folder"], "build", o | {"recogniser": model.name}) for o in built)) or "-"

    @admin.display(description="notes")
    def notes(self, model: TrainedModel) -> str:
        return paragraphs(model_report(model)["notes"])

    @admin.display(description="evaluations on dev")
    def curve(self, model: TrainedModel) -> str:
        points = model.points.exclude(dev_error=None)
        rows = [(f"{p.step:,}", "" if p.loss is None else f"{p.loss:.3f}", percent(p.dev_error)) for p in points]
        return table([("Step", "Loss", f"Dev {model.recipe['metric'].upper()}"), *rows])


@admin.register(Evaluation)
class EvaluationAdmin(CorpusRecordAdmin):
    list_display = ("id", "system", "dataset", "split", "normaliser", "wer", "cer", "hypotheses_link", "created_at")
    list_display_links = ("id", "system")
    list_select_related = ("dataset",)
    filters = EvaluationFilter
    actions = ("compare",)
    fields = (
        "scores",
        "notes",
        "go_to",
        "model",
        "dataset",
        "split",
        "data_digest",
        "normaliser",
        "counts_spaces",
        "run",
    )

    def get_urls(self) -> list[URLPattern]:
        return [self.page("<int:pk>/compare/<int:later>/", self.compare_view), *super().get_urls()]

    def compare_view(self, request: HttpRequest, pk: int, later: int) -> HttpResponse:
        from training.services.comparing import compare_systems

        try:
            report = compare_systems(CompareOptions(a=f"#{pk}", b=f"#{later}"))
        except VoxloomError as error:
            messages.error(request, f"They cannot be compared: {error}.")
            return redirect("admin:training_evaluation_changelist")
        lines = [
            *comparison_lines(report),
            *report["notes"],
            link("Swap A and B", "training_evaluation_compare", later, pk),
        ]
        body = paragraphs(lines) + table(comparison_rows(report))
        return self.show(request, "corpus/page.html", title="Comparison", body=body)

    @admin.action(description="Compare two", permissions=["view"])
    def compare(self, request: HttpRequest, evaluations: QuerySet[Evaluation]) -> HttpResponse | None:
        baseline_first = evaluations.order_by(F("model").asc(nulls_first=True), "pk")
        if len(ids := baseline_first.values_list("pk", flat=True)[:3]) == 2:
            return redirect("admin:training_evaluation_compare", *ids)
        messages.error(request, "They cannot be compared: choose exactly two evaluations to compare.")
        return None

    @admin.display(description="go to")
    def go_to(self, evaluation: Evaluation) -> str:
        alike = Evaluation.objects.filter(
            data_digest=evaluation.data_digest, normaliser=evaluation.normaliser, report__isnull=False
        )
        bases = alike.filter(system=evaluation.model.base)[:1] if evaluation.model else ()
        compared = (
            link("Compare with its base", "training_evaluation_compare", base.pk, evaluation.pk) for base in bases
        )
        return links(self.hypotheses_link(evaluation), *compared)

    @admin.display(description="WER")
    def wer(self, evaluation: Evaluation) -> str:
        return percent(evaluation.report["wer"]) if evaluation.report else "unfinished"

    @admin.display(description="CER")
    def cer(self, evaluation: Evaluation) -> str:
        return percent((evaluation.report or {}).get("cer"))

    @admin.display(description="hypotheses")
    def hypotheses_link(self, evaluation: Evaluation) -> SafeString:
        return link("Hypotheses", "training_hypothesis_changelist", evaluation=evaluation.pk)

    @admin.display(description="scores")
    def scores(self, evaluation: Evaluation) -> str:
        return table(evaluation_rows([evaluation_report(evaluation)])) if evaluation.report else "It is not finished."

    @admin.display(description="notes")
    def notes(self, evaluation: Evaluation) -> str:
        return paragraphs((evaluation.report or {}).get("notes", ()))


@admin.register(Hypothesis)
class HypothesisAdmin(CorpusRecordAdmin):
    list_display = ("cut", "listen", "reference", "text", "word_errors")
    list_select_related = ("cut",)
    sortable_by = ("word_errors",)
    filters = HypothesisFilter
    fields = ("evaluation", *list_display, "counts")

    @admin.display(description="listen")
    def listen(self, hypothesis: Any) -> Any:
        return play_button(reverse("cut-audio", args=[hypothesis.cut_id]))

    @admin.display(description="reference")
    def reference(self, hypothesis: Hypothesis) -> str:
        return hypothesis.cut.without_audio.text

    @admin.display(description="word errors", ordering=F("errors"))
    def word_errors(self, hypothesis: Hypothesis) -> int:
        return hypothesis.errors
