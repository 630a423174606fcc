"""Settling who a speaker is, and what they consent to."""

from collections.abc import Collection
from typing import Any

from django.db.models import Q, QuerySet

from corpus.models import Segment, Speaker, Turn
from corpus.services.history import recorded, unmarked
from corpus.services.speakers import describe, stored_roster
from corpus.transcripts.roster import Member
from voxloom.speech.errors import VoxloomError


def merge_speakers(into: Speaker, others: Collection[int]) -> None:
    """The others' rows stay, since datasets name them. Of their consents, the strictest holds."""
    with recorded("Merge speakers"), unmarked():
        held = Speaker.objects.filter(pk__in=[into.pk, *others]).select_for_update(no_key=True).order_by("pk").in_bulk()
        if len({speaker.corpus_id for speaker in held.values()}) > 1:
            raise VoxloomError("they are of different corpora; to mark one person in two, give both the same source id")
        if gone := next((speaker for speaker in held.values() if speaker.merged_into_id), None):
            raise VoxloomError(f"{gone} has already been merged into {gone.merged_into}; merge that one")
        if len({speaker.clone_of_id for speaker in held.values()}) > 1:
            raise VoxloomError("a cloned voice depends on its original's consent, so it cannot be merged with another")
        kept = held.pop(into.pk)
        for speaker in held.values():
            _absorb(kept, speaker)
        kept.flag, kept.candidates, kept.is_confirmed = "", [], True
        kept.save()
        Speaker.objects.filter(Q(pk__in=held) | Q(merged_into__in=held)).update(merged_into=kept)
        Segment.objects.filter(speaker__in=held).update(speaker=kept)
        Turn.objects.filter(speaker__in=held).update(speaker=kept)


def candidates(speaker: Speaker) -> list[Member]:
    """The members of the roster whom a flagged name may mean."""
    return [member for member in stored_roster(speaker.corpus).members if str(member) in speaker.candidates]


def resolve_name(speaker: Speaker, member: Member | None) -> None:
    """They are `member`, or with None, a person of their own."""
    with recorded("Resolve a name"):
        known = member and speaker.corpus.speakers.filter(source_id=member.key).exclude(pk=speaker.pk).first()
        if known:
            merge_speakers(known.merged_into or known, [speaker.pk])
            return
        speaker = Speaker.objects.select_for_update(no_key=True).get(pk=speaker.pk)
        if member:
            describe(speaker, member)
        speaker.flag, speaker.candidates, speaker.is_confirmed = "", [], True
        speaker.save()


def set_consent(speakers: QuerySet[Speaker], action: str, **consent: Any) -> int:
    """A merged speaker's consent is that of the one who has their segments."""
    with recorded(action):
        chosen = Speaker.objects.filter(pk__in=speakers.order_by().values("pk")).survivors()
        return Speaker.objects.filter(pk__any=chosen).exclude(**consent).update(**consent)


def _absorb(kept: Speaker, other: Speaker) -> None:
    if kept.age_min is None and kept.age_max is None and not Segment.objects.filter(speaker=kept).exists():
        kept.age_min, kept.age_max = other.age_min, other.age_max
    # They may have been recorded at another age.
    if other.age_min is not None and (other.age_min, other.age_max) != (kept.age_min, kept.age_max):
        Segment.objects.filter(speaker=other, age_min=None).update(age_min=other.age_min, age_max=other.age_max)
    for name in ("gender", "birth_year", "accent"):
        setattr(kept, name, getattr(kept, name) or getattr(other, name))
    kept.aliases = list(dict.fromkeys([*kept.aliases, *other.aliases]))
    kept.attributes = other.attributes | kept.attributes
    kept.consents_to_training &= other.consents_to_training
    kept.consents_to_cloning &= other.consents_to_cloning
    kept.consent_withdrawn |= other.consent_withdrawn
    kept.consent_note = "\n".join(filter(None, [kept.consent_note, other.consent_note]))
