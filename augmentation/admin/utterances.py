from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from augmentation.filters import UtteranceFilter, VoiceFilter
from augmentation.models import SyntheticUtterance, Voice
from corpus.admin.pages import CorpusRecordAdmin, links, play_button
from corpus.admin.segments import judge, status_of
from corpus.models import Segment
from corpus.models.segments import LISTEN
from voxloom.jobs.records import link

_JUDGE = "corpus.change_segment"


@admin.register(SyntheticUtterance)
class UtteranceAdmin(CorpusRecordAdmin):
    list_display = ("id", "source_sentence", "reference_voice", "result", "heard", "verdict")
    sortable_by = ()
    filters = UtteranceFilter
    actions = ("accept", "reject")
    fields = (*list_display[1:], "segment", "source", "voice", "made_by", "verifier", "run")

    class Media:
        js = ("augmentation/verdicts.js",)

    def has_judge_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(_JUDGE)

    def get_queryset(self, request: HttpRequest) -> QuerySet[SyntheticUtterance]:
        rows = SyntheticUtterance.objects.select_related("segment", "voice__speaker")
        return rows.prefetch_related("voice__references")

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        listing = super().get_changelist_instance(request)
        for row in listing.result_list:
            row.viewer = request.user
        return listing

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        if row := super().get_object(request, object_id, from_field):
            row.viewer = request.user
        return row

    @admin.action(description="Accept those with no verdict", permissions=["judge"])
    def accept(self, request: HttpRequest, rows: QuerySet[SyntheticUtterance]) -> None:
        judge(request, Segment.objects.filter(synthesis__in=rows), "accepted")

    @admin.action(description="Reject those with no verdict", permissions=["judge"])
    def reject(self, request: HttpRequest, rows: QuerySet[SyntheticUtterance]) -> None:
        judge(request, Segment.objects.filter(synthesis__in=rows), "rejected")

    @admin.display(description="source sentence")
    def source_sentence(self, row: Any) -> str:
        return _to_hear(row, [row.source_id], row.sentence)

    @admin.display(description="reference voice")
    def reference_voice(self, row: Any) -> str:
        about = f"{row.voice.speaker.gender}, {'cloned' if row.voice.is_clone else 'not cloned'}"
        references = [segment.pk for segment in row.voice.references.all()]
        return _to_hear(row, references[:1], link(about, "augmentation_voice_change", row.voice_id))

    @admin.display(description="paraphrase and result")
    def result(self, row: Any) -> str:
        return _to_hear(row, [row.segment_id], row.segment.text)

    @admin.display(description="heard (CER)")
    def heard(self, row: SyntheticUtterance) -> str:
        return f"{row.segment.heard} ({row.segment.cer or 0:.0%})"

    @admin.display(description="verdict")
    def verdict(self, row: Any) -> str:
        context = {"segment": row.segment, "status": status_of(row.segment), "may_judge": row.viewer.has_perm(_JUDGE)}
        return render_to_string("augmentation/verdict.html", context)

    @admin.display(description="reworded by")
    def made_by(self, row: SyntheticUtterance) -> str:
        if not row.paraphrase:
            return "Nothing: the sentence is unchanged."
        return link(row.paraphrase.reply.llm, "augmentation_reply_change", row.paraphrase.reply_id)


@admin.register(Voice)
class VoiceAdmin(CorpusRecordAdmin):
    list_display = ("__str__", "listen", "tts", "base_voice", "is_clone", "go_to")
    list_select_related = ("speaker",)
    sortable_by = ()
    filters = VoiceFilter
    fields = ("go_to", "listen", "reference_speaker", "speaker", "tts", "base_voice", "is_clone", "settings")

    @admin.display(description="reference clips")
    def listen(self, voice: Any) -> Any:
        return _buttons([segment.pk for segment in voice.references.all()])

    @admin.display(description="go to")
    def go_to(self, voice: Voice) -> str:
        return links(link("Clips", "augmentation_syntheticutterance_changelist", voice=voice.pk))


def _buttons(segments: list[int]) -> str:
    return format_html_join(" ", "{}", ((play_button(reverse("segment-audio", args=[pk])),) for pk in segments))


def _to_hear(row: Any, segments: list[int], words: str) -> str:
    buttons = _buttons(segments if row.viewer.has_perm(LISTEN) else [])
    return format_html('<span class="vl-heard">{}<span>{}</span></span>', buttons, words)
