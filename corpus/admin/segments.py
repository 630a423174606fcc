from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern
from django.utils.text import Truncator

from corpus.admin.pages import CorpusRecordAdmin
from corpus.filters import SegmentChoice, SegmentFilter
from corpus.models import Segment
from corpus.models.segments import BADNESS, LENGTH, LISTEN, judgement
from corpus.services.editing import judge_segments
from corpus.services.rescoring import rescore
from voxloom.jobs.listing import asked_filters
from voxloom.jobs.records import link
from voxloom.jobs.wording import clock
from voxloom.speech.spans import to_seconds

_LONGEST_SHOWN = 600


@admin.register(Segment)
class SegmentAdmin(CorpusRecordAdmin):
    list_display = ("place", "listen", "said_by", "words_said", "seconds", "error", "status")
    list_before_template = "corpus/segment_tools.html"
    sortable_by = ("seconds", "error")
    filters = SegmentFilter
    actions = ("accept", "reject", "clear")
    autocomplete_fields = ("speaker",)
    editable = ("text", "speaker", "verdict")
    fields = ("listen", "review", *editable, "heard", "place", "seconds", "error", "status", "origin", "attributes")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Segment]:
        return Segment.objects.select_related("recording", "speaker").defer("speaker__words")

    def get_ordering(self, request: HttpRequest) -> tuple[str, ...]:
        is_one_sitting = request.GET.get("session") or request.GET.get("recording")
        return ("recording__order", "start", "id") if is_one_sitting else ("id",)

    def has_change_permission(self, request: HttpRequest, obj: Segment | None = None) -> bool:
        return bool(super().has_change_permission(request, obj) and not (obj and obj.is_superseded))

    def get_urls(self) -> list[URLPattern]:
        return [self.page("review/", self.review_view, LISTEN, "corpus.change_segment"), *super().get_urls()]

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        listing, asked = super().get_changelist_instance(request), asked_filters(request)
        given = {name: values for name, values in asked.lists() if name in SegmentFilter.model_fields and any(values)}
        listing.to_review = given
        # A dataset's form must not seem to carry over a filter that it lacks.
        listing.to_freeze = given if given.keys() <= SegmentChoice.model_fields.keys() else None
        return listing

    def save_model(self, request: HttpRequest, obj: Segment, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if "text" in form.edited():
            rescore(obj)

    def review_view(self, request: HttpRequest) -> HttpResponse:
        return self.show(request, "corpus/review.html", title="Review")

    @admin.action(description="Accept those with no verdict", permissions=["change"])
    def accept(self, request: HttpRequest, segments: QuerySet[Segment]) -> None:
        judge(request, segments, "accepted")

    @admin.action(description="Reject those with no verdict", permissions=["change"])
    def reject(self, request: HttpRequest, segments: QuerySet[Segment]) -> None:
        judge(request, segments, "rejected")

    @admin.action(description="Clear the verdict", permissions=["change"])
    def clear(self, request: HttpRequest, segments: QuerySet[Segment]) -> None:
        judge(request, segments, "")

    @admin.display(description="place")
    def place(self, segment: Segment) -> str:
        return f"{segment.recording.name} {clock(to_seconds(segment.start))}"

    @admin.display(description="speaker")
    def said_by(self, segment: Segment) -> str:
        return Truncator(segment.speaker.name).chars(30) if segment.speaker else ""

    @admin.display(description="text")
    def words_said(self, segment: Segment) -> str:
        return segment.text[:_LONGEST_SHOWN] + "…" * (len(segment.text) > _LONGEST_SHOWN)

    @admin.display(description="seconds", ordering=LENGTH)
    def seconds(self, segment: Segment) -> str:
        return f"{to_seconds(segment.span.length):.1f}"

    @admin.display(description="CER", ordering=BADNESS)
    def error(self, segment: Segment) -> str:
        return "" if segment.cer is None else f"{segment.cer:.0%}"

    @admin.display(description="status")
    def status(self, segment: Segment) -> str:
        return status_of(segment)

    @admin.display(description="bounds")
    def review(self, segment: Segment) -> str:
        return link("Open it on the review page", "corpus_segment_review", segment=segment.pk)


def status_of(segment: Segment) -> str:
    judged = judgement(segment.verdict, segment.kept)
    judged += f": {segment.get_reason_display()}" * (judged == "dropped")
    return "superseded" if segment.is_superseded else judged + ", edited" * segment.is_edited


def judge(request: HttpRequest, segments: QuerySet[Segment], verdict: str) -> None:
    changed, left = judge_segments(segments, verdict, overrule=not verdict)
    others = f" Left as someone judged them: {left:,}; clear their verdicts first to overrule that." * bool(left)
    messages.success(request, f"Segments changed: {changed:,}.{others} This can be reverted under Changes.")
