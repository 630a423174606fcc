import functools

from django.contrib import admin
from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import URLPattern, reverse
from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator

from corpus import jobs
from corpus.admin.playing import Sound, audio_url, player
from corpus.display import HEADINGS, report_rows
from corpus.models import Alignment, Recording, Session, Turn
from corpus.services.audio import is_audible_whole, open_audio, read_audio
from corpus.services.realigning import last_options
from voxloom.jobs.queueing import enqueue
from voxloom.jobs.records import RecordAdmin
from voxloom.jobs.wording import clock
from voxloom.speech.spans import to_seconds


@admin.register(Session)
class SessionAdmin(RecordAdmin):
    list_display = ("name", "corpus", "date", "title", "kept", "contents")
    list_filter = ("corpus",)
    search_fields = ("name", "title")
    actions = ("align_again",)
    editable = ("title", "date")
    fields = ("name", "corpus", "listen", "contents", "report", *editable, "transcript_path")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Session]:
        current = Alignment.objects.filter(is_current=True).only("session", "report")
        return (
            Session.objects.select_related("corpus")
            .defer("corpus__roster")
            .prefetch_related(Prefetch("alignments", current))
        )

    @admin.action(description="Align again", permissions=["start"])
    def align_again(self, request: HttpRequest, sessions: QuerySet[Session]) -> None:
        runs = [enqueue(jobs.align, last_options(session)) for session in sessions if session.recordings.exists()]
        self.message_user(request, f"Sessions queued: {len(runs):,}. They are listed under Runs.")

    @admin.display(description="audio kept")
    def kept(self, session: Session) -> str:
        return "".join(next(report_rows("", alignment.report))[1] for alignment in session.alignments.all())

    @admin.display(description="contents")
    def contents(self, session: Session) -> str:
        return format_html(
            '<a class="text-primary-600" href="{0}?recording__session={2}">Segments</a> · '
            '<a class="text-primary-600" href="{1}?session={2}">Turns</a>',
            reverse("admin:corpus_segment_changelist"),
            reverse("admin:corpus_turn_changelist"),
            session.pk,
        )

    @admin.display(description="recordings")
    def listen(self, session: Session) -> str:
        rows = ((player(recording), recording.path) for recording in session.recordings.all())
        return format_html_join("", '<div class="flex items-center gap-4">{} {}</div>', rows)

    @admin.display(description="alignment")
    def report(self, session: Session) -> str:
        rows = [row for alignment in session.alignments.all() for row in report_rows("Whole session", alignment.report)]
        return render_to_string("corpus/report.html", {"headings": HEADINGS, "rows": rows})


@admin.register(Recording)
class RecordingAdmin(RecordAdmin):
    list_display = ("path", "listen", "duration", "session", "corpus")
    list_filter = ("corpus",)
    list_select_related = ("session", "corpus")
    search_fields = ("path",)
    fields = (*list_display, "root", "rate", "checksum")

    def get_urls(self) -> list[URLPattern]:
        return [audio_url(self, _sound_of), *super().get_urls()]

    @admin.display(description="listen")
    def listen(self, recording: Recording) -> str:
        return player(recording)

    @admin.display(description="length", ordering="length")
    def duration(self, recording: Recording) -> str:
        return clock(to_seconds(recording.length))


@admin.register(Turn)
class TurnAdmin(RecordAdmin):
    list_display = ("__str__", "session", "speaker", "role", "opening")
    list_filter = ("session__corpus",)
    list_select_related = ("session", "speaker")
    search_fields = ("text",)
    fields = ("session", "speaker", "label", "role", "text", "stage_notes")

    @admin.display(description="text")
    def opening(self, turn: Turn) -> str:
        return Truncator(turn.text[:1000]).chars(200)

    @admin.display(description="stage notes")
    def stage_notes(self, turn: Turn) -> str:
        return "\n".join(note["text"] for note in turn.notes)


def _sound_of(recording: Recording) -> Sound | None:
    if not is_audible_whole(recording):
        return None
    with open_audio(recording.source) as pcm:
        return pcm.length, functools.partial(read_audio, recording.source)
