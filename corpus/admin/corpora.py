from django.contrib import admin
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import slugify

from corpus.models import Corpus, Speaker
from voxloom.jobs.records import RecordAdmin


@admin.register(Corpus)
class CorpusAdmin(RecordAdmin):
    list_display = ("name", "language", "licence", "created_at", "export")
    editable = ("licence", "source")
    fields = ("name", "language", *editable)

    @admin.display(description="")
    def export(self, corpus: Corpus) -> str:
        url = reverse("admin:jobs_run_start", args=["export"], query={"name": corpus.name, "out": slugify(corpus.name)})
        return format_html('<a class="text-primary-600" href="{}">Export</a>', url)


@admin.register(Speaker)
class SpeakerAdmin(RecordAdmin):
    list_display = ("name", "corpus", "flag", "perhaps", "gender", "birth_year", "consent")
    list_filter = ("corpus", "flag", "consent_withdrawn")
    list_select_related = ("corpus",)
    search_fields = ("name",)
    editable = (
        "name",
        "gender",
        "birth_year",
        "accent",
        "consents_to_training",
        "consents_to_cloning",
        "consent_withdrawn",
    )
    fields = ("corpus", "printed_as", "flag", "perhaps", *editable)

    @admin.display(description="perhaps")
    def perhaps(self, speaker: Speaker) -> str:
        return "; ".join(speaker.candidates)

    @admin.display(description="consent")
    def consent(self, speaker: Speaker) -> str:
        uses = {"training": speaker.consents_to_training, "cloning": speaker.consents_to_cloning}
        return "withdrawn" if speaker.consent_withdrawn else ", ".join(use for use in uses if uses[use]) or "none"

    @admin.display(description="printed as")
    def printed_as(self, speaker: Speaker) -> str:
        return "; ".join(speaker.aliases)
