from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from corpus.admin.pages import CorpusRecordAdmin, table
from corpus.display import HEADINGS, report_rows
from corpus.filters import AlignmentFilter, TurnFilter
from corpus.models import Alignment, Turn

_OPENING = 200


@admin.register(Turn)
class TurnAdmin(CorpusRecordAdmin):
    list_display = ("__str__", "session", "speaker", "role", "opening")
    sortable_by = ()
    filters = TurnFilter
    fields = ("session", "speaker", "label", "role", "text", "stage_notes")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Turn]:
        return Turn.objects.select_related("session", "speaker").defer("words", "session__front_matter")

    @admin.display(description="text")
    def opening(self, turn: Turn) -> str:
        return turn.text[:_OPENING] + "…" * (len(turn.text) > _OPENING)

    @admin.display(description="stage notes")
    def stage_notes(self, turn: Turn) -> str:
        return "\n".join(note["text"] for note in turn.notes)


@admin.register(Alignment)
class AlignmentAdmin(CorpusRecordAdmin):
    list_display = ("__str__", "session", "recogniser", "hours", "words_kept", "is_current", "created_at")
    sortable_by = ("created_at",)
    filters = AlignmentFilter
    fields = ("session", "recogniser", "is_current", "summary", "options", "run", "created_at")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Alignment]:
        return Alignment.objects.select_related("session").defer("word_times", "losses", "session__front_matter")

    @admin.display(description="hours kept")
    def hours(self, alignment: Alignment) -> str:
        return f"{alignment.report['kept_s'] / 3600:.2f} of {alignment.report['audio_s'] / 3600:.2f}"

    @admin.display(description="words kept")
    def words_kept(self, alignment: Alignment) -> str:
        return next(report_rows("", alignment.report))[2]

    @admin.display(description="report")
    def summary(self, alignment: Alignment) -> str:
        return table([("", *HEADINGS), *report_rows("Whole session", alignment.report)])
