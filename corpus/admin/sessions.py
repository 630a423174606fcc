from pathlib import PurePosixPath
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern

from corpus import jobs
from corpus.admin.pages import CorpusRecordAdmin, links, table
from corpus.display import HEADINGS, report_rows
from corpus.filters import RecordingFilter, SessionFilter
from corpus.models import Alignment, Recording, Session
from corpus.options import UploadOptions
from corpus.reading.walking import MEDIA
from corpus.services.hours import with_totals
from corpus.services.realigning import last_options
from corpus.services.timeline import timeline_of
from voxloom.jobs.forms import OptionsForm
from voxloom.jobs.queueing import enqueue
from voxloom.jobs.records import link
from voxloom.jobs.wording import EXPECTED, clock, explain
from voxloom.speech.spans import to_seconds


class _SeveralFiles(forms.FileField):
    class Input(forms.FileInput):
        allow_multiple_selected = True

    widget = Input({"class": "vl-file"})

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        return [forms.FileField.clean(self, file) for file in data or [None]]


class UploadForm(OptionsForm):
    recordings = _SeveralFiles(help_text="Audio or video. Several parts are taken in the order of their names.")
    transcript = forms.FileField(
        widget=forms.FileInput({"class": "vl-file"}), help_text="Word (.docx), HTML or plain text."
    )

    def clean_recordings(self) -> list[Any]:
        return [_ending_in(file, MEDIA, "a recording") for file in self.cleaned_data["recordings"]]

    def clean_transcript(self) -> Any:
        from corpus.reading.text import MAX_BYTES
        from corpus.transcripts.turns import READERS

        if (file := self.cleaned_data["transcript"]).size > MAX_BYTES:
            raise forms.ValidationError(f"{file.name} is larger than {MAX_BYTES // 10**6} MB; split it.")
        return _ending_in(file, READERS, "a transcript")


def _ending_in(file: Any, endings: Any, kind: str) -> Any:
    if PurePosixPath(file.name).suffix.lower() not in endings:
        raise forms.ValidationError(
            f"{file.name} is not {kind} that can be read; it must end in {', '.join(sorted(endings))}."
        )
    return file


@admin.register(Session)
class SessionAdmin(CorpusRecordAdmin):
    list_display = ("name", "corpus", "date", "title", "hours", "kept", "contents")
    list_before_template = "corpus/session_tools.html"
    sortable_by = ("name", "date")
    filters = SessionFilter
    actions = ("align_again",)
    change_form_outer_before_template = "corpus/timeline.html"
    editable = ("title", "date")
    fields = ("name", "corpus", "contents", "report", *editable, "transcript_path")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Session]:
        current = Alignment.objects.filter(is_current=True).only("session", "report")
        sessions = Session.objects.select_related("corpus").defer("corpus__roster", "words", "front_matter")
        return with_totals(sessions.prefetch_related(Prefetch("alignments", current)))

    def get_urls(self) -> list[URLPattern]:
        return [self.page("upload/", self.upload_view, "corpus.add_session"), *super().get_urls()]

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], **kwargs: Any) -> Any:
        if request.user.has_perms(["corpus.view_segment", "corpus.view_turn"]):
            context["timeline"] = timeline_of(context["original"])
        return super().render_change_form(request, context, **kwargs)

    def upload_view(self, request: HttpRequest) -> HttpResponse:
        from corpus.services.uploads import upload_session

        form = UploadForm(UploadOptions, request.POST or None, request.FILES or None, initial=request.GET.dict())
        if form.is_valid():
            try:
                options = upload_session(form.options, form.cleaned_data["transcript"], form.cleaned_data["recordings"])
                return redirect("admin:jobs_run_change", enqueue(jobs.build, options).pk)
            except EXPECTED as error:
                form.add_error(None, explain(error))
        return self.show(request, "corpus/form.html", title="Upload a session", form=form, button="Upload and align")

    @admin.action(description="Align again", permissions=["start"])
    def align_again(self, request: HttpRequest, sessions: QuerySet[Session]) -> None:
        alignable = [session for session in sessions if session.recordings.exists() and session.turns.exists()]
        runs = [enqueue(jobs.align, last_options(session)) for session in alignable]
        self.message_user(request, f"Sessions queued: {len(runs):,}. They are listed under Runs.")

    @admin.display(description="audio kept")
    def kept(self, session: Session) -> str:
        return "".join(next(report_rows("", alignment.report))[1] for alignment in session.alignments.all())

    @admin.display(description="contents")
    def contents(self, session: Session) -> str:
        return links(
            link("Segments", "corpus_segment_changelist", session=session.pk),
            link("Turns", "corpus_turn_changelist", session=session.pk),
            link("Review", "corpus_segment_review", session=session.pk),
        )

    @admin.display(description="alignment")
    def report(self, session: Session) -> str:
        rows = [row for alignment in session.alignments.all() for row in report_rows("Whole session", alignment.report)]
        return table([("", *HEADINGS), *rows]) if rows else "Not aligned."


@admin.register(Recording)
class RecordingAdmin(CorpusRecordAdmin):
    list_display = ("path", "listen", "duration", "session", "corpus")
    sortable_by = ()
    ordering = ("id",)
    filters = RecordingFilter
    fields = (*list_display, "name", "root", "channel", "rate", "checksum")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Recording]:
        return Recording.objects.select_related("session", "corpus").defer("corpus__roster", "session__front_matter")

    @admin.display(description="length")
    def duration(self, recording: Recording) -> str:
        return clock(to_seconds(recording.length))
