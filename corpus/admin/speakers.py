from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, reverse
from unfold import widgets

from corpus.admin.pages import CorpusRecordAdmin
from corpus.filters import SpeakerFilter
from corpus.models import Speaker
from corpus.reading.people import spell_ages
from corpus.services import people
from corpus.services.hours import with_totals
from voxloom.jobs.records import link
from voxloom.speech.errors import VoxloomError

_MOST_MERGED = 50
_OWN, _OTHER = "own", "other"


class ResolveForm(forms.Form):
    who = forms.ChoiceField(label="This is", widget=widgets.UnfoldAdminRadioSelectWidget)
    other = forms.ModelChoiceField(
        Speaker.objects.none(), required=False, widget=widgets.UnfoldAdminSelectWidget, label="Which speaker"
    )

    def __init__(self, speaker: Speaker, data: Any) -> None:
        super().__init__(data)
        self.members = {f"member {member.key}": member for member in people.candidates(speaker)}
        fields: Any = self.fields
        fields["who"].choices = [
            *((key, f"{member}, from the roster") for key, member in self.members.items()),
            (_OWN, "Someone of their own, as printed"),
            (_OTHER, "Another speaker of this corpus"),
        ]
        fields["other"].queryset = (
            speaker.corpus.speakers.filter(merged_into=None).exclude(pk=speaker.pk).only("name", "corpus")
        )

    def clean(self) -> None:
        if (self.cleaned_data.get("who") == _OTHER) != bool(self.cleaned_data.get("other")):
            self.add_error("other", "Choose one here if, and only if, it is another speaker.")


@admin.register(Speaker)
class SpeakerAdmin(CorpusRecordAdmin):
    list_display = ("name", "corpus", "hours", "segments", "gender", "age", "accent", "consent", "review")
    sortable_by = ("name", "hours", "segments")
    filters = SpeakerFilter
    search_fields = ("name",)
    actions = ("merge", "allow_training", "refuse_training", "allow_cloning", "refuse_cloning", "withdraw")
    editable = (
        *("name", "source_id", "gender", "birth_year", "age_min", "age_max", "accent"),
        *("consents_to_training", "consents_to_cloning", "consent_withdrawn", "consent_note"),
    )
    fields = ("corpus", "hours", "segments", "printed_as", "review", "merged_into", *editable, "attributes")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Speaker]:
        return with_totals(Speaker.objects.select_related("corpus").defer("words", "corpus__roster"))

    def has_change_permission(self, request: HttpRequest, obj: Speaker | None = None) -> bool:
        # Consent that was withdrawn on a merged row would reach no segment.
        return bool(super().has_change_permission(request, obj) and not (obj and obj.merged_into_id))

    def get_urls(self) -> list[URLPattern]:
        return [self.page("<int:pk>/resolve/", self.resolve_view, "corpus.change_speaker"), *super().get_urls()]

    def resolve_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        speaker = get_object_or_404(Speaker, pk=pk, merged_into=None)
        form = ResolveForm(speaker, request.POST or None)
        if form.is_valid():
            try:
                if other := form.cleaned_data["other"]:
                    people.merge_speakers(other, [pk])
                else:
                    people.resolve_name(speaker, form.members.get(form.cleaned_data["who"]))
                messages.success(request, f"{speaker} is settled.")
                return redirect(reverse("admin:corpus_speaker_changelist", query={"flagged": "yes"}))
            except VoxloomError as error:
                form.add_error(None, str(error))
        turns = speaker.turns.select_related("session")[:5]
        return self.show(
            request, "corpus/resolve.html", title=f"Who is {speaker}?", form=form, speaker=speaker, turns=turns
        )

    @admin.action(description="Merge into one", permissions=["change"])
    def merge(self, request: HttpRequest, speakers: QuerySet[Speaker]) -> HttpResponse | None:
        chosen = {str(speaker.pk): speaker for speaker in speakers[: _MOST_MERGED + 1]}
        if not 2 <= len(chosen) <= _MOST_MERGED:
            messages.error(request, f"Choose from 2 to {_MOST_MERGED} speakers to merge.")
        elif not (kept := chosen.get(request.POST.get("into", ""))):
            context = {"title": "Merge speakers", "speakers": chosen.values(), "box": ACTION_CHECKBOX_NAME}
            return self.show(request, "corpus/merge.html", **context)
        else:
            try:
                people.merge_speakers(kept, [speaker.pk for speaker in chosen.values()])
                messages.success(request, f"They are now one speaker, {kept}. This can be reverted under Changes.")
            except VoxloomError as error:
                messages.error(request, str(error))
        return None

    @admin.action(description="Record consent to training", permissions=["change"])
    def allow_training(self, request: HttpRequest, speakers: QuerySet[Speaker]) -> None:
        _set(request, speakers, "Record consent to training", consents_to_training=True)

    @admin.action(description="Record refusal of training", permissions=["change"])
    def refuse_training(self, request: HttpRequest, speakers: QuerySet[Speaker]) -> None:
        _set(request, speakers, "Record refusal of training", consents_to_training=False)

    @admin.action(description="Record consent to cloning", permissions=["change"])
    def allow_cloning(self, request: HttpRequest, speakers: QuerySet[Speaker]) -> None:
        _set(request, speakers, "Record consent to cloning", consents_to_cloning=True)

    @admin.action(description="Record refusal of cloning", permissions=["change"])
    def refuse_cloning(self, request: HttpRequest, speakers: QuerySet[Speaker]) -> None:
        _set(request, speakers, "Record refusal of cloning", consents_to_cloning=False)

    @admin.action(description="Withdraw all consent", permissions=["change"])
    def withdraw(self, request: HttpRequest, speakers: QuerySet[Speaker]) -> None:
        _set(request, speakers, "Withdraw consent", consent_withdrawn=True)

    @admin.display(description="segments", ordering="good_segments")
    def segments(self, speaker: Any) -> str:
        return link(f"{speaker.good_segments:,}", "corpus_segment_changelist", speaker_id=speaker.pk)

    @admin.display(description="age")
    def age(self, speaker: Speaker) -> str:
        return f"born {speaker.birth_year}" if speaker.birth_year else spell_ages(speaker.age_min, speaker.age_max)

    @admin.display(description="consent")
    def consent(self, speaker: Speaker) -> str:
        uses = {"training": speaker.consents_to_training, "cloning": speaker.consents_to_cloning}
        return "withdrawn" if speaker.consent_withdrawn else ", ".join(use for use in uses if uses[use]) or "none"

    @admin.display(description="name to review")
    def review(self, speaker: Speaker) -> str:
        if not speaker.flag or speaker.merged_into_id:
            return ""
        return link(f"{speaker.get_flag_display()}: resolve", "corpus_speaker_resolve", speaker.pk)

    @admin.display(description="printed as")
    def printed_as(self, speaker: Speaker) -> str:
        return "; ".join(speaker.aliases)


def _set(request: HttpRequest, speakers: QuerySet[Speaker], action: str, **consent: bool) -> None:
    messages.success(request, f"Speakers changed: {people.set_consent(speakers, action, **consent):,}.")
