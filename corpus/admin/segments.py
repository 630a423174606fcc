from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import URLPattern

from corpus.admin.playing import LISTEN, Sound, audio_url, player
from corpus.models import Segment
from corpus.services.audio import read_audio
from voxloom.jobs.records import RecordAdmin
from voxloom.jobs.wording import clock
from voxloom.speech.spans import to_seconds


@admin.register(Segment)
class SegmentAdmin(RecordAdmin):
    list_display = ("place", "listen", "speaker", "text", "seconds", "error", "kept", "verdict")
    list_filter = ("recording__corpus", "kept", "reason", "verdict")
    list_select_related = ("recording", "speaker")
    list_per_page = 50
    search_fields = ("text",)
    autocomplete_fields = ("speaker",)
    editable = ("text", "speaker", "verdict")
    fields = ("listen", *editable, "heard", "place", "seconds", "error", "kept", "reason", "is_edited")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Segment]:
        return Segment.objects.current()

    def get_list_display(self, request: HttpRequest) -> list[str]:
        return [name for name in self.list_display if name != "listen" or request.user.has_perm(LISTEN)]

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest) -> bool:
        return lookup == "recording__session" or bool(super().lookup_allowed(lookup, value, request))

    def get_urls(self) -> list[URLPattern]:
        return [audio_url(self, _sound_of), *super().get_urls()]

    @admin.display(description="listen")
    def listen(self, segment: Segment) -> str:
        return player(segment)

    @admin.display(description="place")
    def place(self, segment: Segment) -> str:
        return f"{segment.recording.path} {clock(to_seconds(segment.start))}"

    @admin.display(description="seconds")
    def seconds(self, segment: Segment) -> str:
        return f"{to_seconds(segment.span.length):.1f}"

    @admin.display(description="CER", ordering="cer")
    def error(self, segment: Segment) -> str:
        return "" if segment.cer is None else f"{segment.cer:.0%}"


def _sound_of(segment: Segment) -> Sound | None:
    if not Segment.objects.audible().filter(pk=segment.pk).exists():
        return None
    audio = segment.cut.render(read_audio)
    return len(audio), lambda span: audio[span.start : span.end]
