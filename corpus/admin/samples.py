from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, reverse
from django.views.decorators.http import require_POST

from corpus.admin.pages import CorpusRecordAdmin
from corpus.filters import SegmentFilter
from corpus.models import Sample
from corpus.services.reviewing import SampleSize, draw_sample, estimate
from voxloom.jobs.forms import OptionsForm
from voxloom.jobs.records import link
from voxloom.speech.errors import VoxloomError


@admin.register(Sample)
class SampleAdmin(CorpusRecordAdmin):
    list_display = ("__str__", "chosen_by", "size", "drawn_by", "created_at", "go_on")
    list_select_related = ("drawn_by",)
    fields = ("chosen_by", "size", "error_rate", "go_on", "drawn_by", "created_at")

    def get_urls(self) -> list[URLPattern]:
        return [self.page("draw/", require_POST(self.draw_view), "corpus.add_sample"), *super().get_urls()]

    def draw_view(self, request: HttpRequest) -> HttpResponse:
        chosen, size = OptionsForm(SegmentFilter, request.GET), OptionsForm(SampleSize, request.POST)
        try:
            if chosen.is_valid() and size.is_valid():
                sample = draw_sample(chosen.options, size=size.options.size, user=request.user)
                return redirect(reverse("admin:corpus_segment_review", query={"sample": sample.pk}))
            messages.error(request, (chosen.errors or size.errors).as_text())
        except VoxloomError as error:
            messages.error(request, str(error))
        return redirect(reverse("admin:corpus_segment_changelist", query=request.GET))

    @admin.display(description="filters")
    def chosen_by(self, sample: Sample) -> str:
        return "; ".join(f"{name}: {value}" for name, value in sample.filters.items()) or "none"

    @admin.display(description="size")
    def size(self, sample: Sample) -> str:
        return f"{len(sample.segments):,} of {sample.population:,}"

    @admin.display(description="wrong")
    def error_rate(self, sample: Sample) -> str:
        if not (found := estimate(sample)).reviewed:
            return "None has been reviewed."
        interval = f"95% interval {found.low:.1%} to {found.high:.1%}"
        return f"{found.wrong:,} of {found.reviewed:,} reviewed: {found.rate:.1%} ({interval})"

    @admin.display(description="review")
    def go_on(self, sample: Sample) -> str:
        return link("Review", "corpus_segment_review", sample=sample.pk)
