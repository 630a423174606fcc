"""A curator's changes to segments. Each is one entry in history, and none overwrites what someone else did."""

from collections.abc import Mapping
from typing import Any, NamedTuple
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import QuerySet

from corpus.alignment.differences import time_words
from corpus.formats.placing import LONGEST_TEXT
from corpus.models import Segment, Speaker
from corpus.services.hearing import Drafts
from corpus.services.history import events_of, recorded
from corpus.services.rescoring import rescore
from voxloom.speech.errors import ConflictError, VoxloomError
from voxloom.speech.spans import MAX_CLIP, Span, to_seconds

_ACTIONS = {"accepted": "Accept", "rejected": "Reject", "": "Clear the verdict"}
_INHERITED = (
    "corpus_id recording_id speaker_id origin alignment_id turn_id kept reason verdict cer source_split gender age_min "
    "age_max attributes"
)


class Edit(NamedTuple):
    change: UUID | None
    """None if nothing was different."""
    segments: list[int]
    """Those that now stand in its place."""


def edit_segment(pk: int, changes: Mapping[str, Any], *, version: int | None, user: int | None) -> Edit:
    """`changes` may hold text, start, end, speaker_id and verdict."""
    with recorded(_ACTIONS[changes["verdict"]] if changes.keys() == {"verdict"} else "Edit") as change:
        segment = _held(pk, version, user)
        if not (changes := {name: value for name, value in changes.items() if getattr(segment, name) != value}):
            return Edit(None, [pk])
        longest = max(MAX_CLIP, segment.span.length)
        for name, value in changes.items():
            setattr(segment, name, value)
        _check(segment, changes, longest=longest)
        segment.save(update_fields=changes)
        if changes.keys() & {"text", "start", "end"}:
            rescore(segment)
    return Edit(change, [pk])


def split_segment(pk: int, *, character: int, at: int | None, version: int | None, user: int | None) -> Edit:
    """Part the text before `character`, and the audio at the sample `at`, or else where those words were heard."""
    with recorded("Split") as change:
        segment = _held(pk, version, user)
        texts = segment.text[:character].strip(), segment.text[character:].strip()
        if not all(texts):
            raise VoxloomError("each half needs some of the text; split between two words")
        if at is None:
            heard = Drafts(segment.recording_id).words_in(segment.recording_id, segment.span)
            timed, first = (
                time_words(" ".join(texts), segment.span, heard, segment.corpus.language),
                len(texts[0].split()),
            )
            at = (timed[first - 1][1].end + timed[first][1].start) // 2
        if not segment.start < at < segment.end:
            raise VoxloomError(f"{to_seconds(at):g} s is not inside the segment; choose a time between its bounds")
        spans = Span(segment.start, at), Span(at, segment.end)
        return Edit(change, [_successor([segment], span, text).pk for span, text in zip(spans, texts, strict=True)])


def merge_segments(pk: int, other: int, *, versions: tuple[int | None, int | None], user: int | None) -> Edit:
    with recorded("Merge") as change:
        held = [
            _held(key, version, user) for key, version in sorted(dict(zip((pk, other), versions, strict=True)).items())
        ]
        first, second = min(held, key=_place), max(held, key=_place)
        if following(first) != second:
            raise VoxloomError("only neighbours in one recording can be merged")
        if first.speaker_id != second.speaker_id:
            raise VoxloomError("they have different speakers, and a segment has one; change a speaker first")
        if (span := Span(first.start, max(first.end, second.end))).length > MAX_CLIP:
            raise VoxloomError(f"together they would last {to_seconds(span.length):.1f} s, and the limit is 30 s")
        return Edit(change, [_successor([first, second], span, f"{first.text} {second.text}".strip()).pk])


def judge_segments(segments: QuerySet[Segment], verdict: str, *, overrule: bool) -> tuple[int, int]:
    """How many were given the verdict, and how many were left because a person had judged them otherwise."""
    with recorded(f"{_ACTIONS[verdict]}, in bulk"):
        others = Segment.objects.current().filter(pk__in=segments.order_by().values("pk")).exclude(verdict=verdict)
        count = (others if overrule else others.filter(verdict="")).update(verdict=verdict)
        return count, 0 if overrule else others.count()


def following(segment: Segment) -> Segment | None:
    later = Segment.objects.current().filter(recording=segment.recording_id, start__gte=segment.start)
    return later.exclude(start=segment.start, pk__lte=segment.pk).order_by("start", "pk").first()


def _place(segment: Segment) -> tuple[int, int]:
    return segment.start, segment.pk


def _held(pk: int, version: int | None, user: int | None) -> Segment:
    """Whoever gives no version has not said what they saw, so they may follow only their own change."""
    if not (segment := Segment.objects.select_for_update(no_key=True).filter(pk=pk).first()):
        raise VoxloomError(f"there is no segment {pk}")
    if segment.is_superseded:
        raise ConflictError(f"segment {pk} has been split, merged or aligned again; edit those that took its place")
    if version != segment.version:
        last = (
            events_of(Segment)
            .filter(pgh_obj=pk)
            .order_by("-pgh_id")
            .values_list("pgh_context__metadata__user", flat=True)[:1]
        )
        if version is not None or list(last) not in ([], [user]):
            who = User.objects.filter(pk__in=list(last)).values_list("username", flat=True).first() or "someone"
            raise ConflictError(
                f"{who} changed segment {pk} first, so nothing was saved; it is now at version {segment.version}"
            )
    return segment


def _check(segment: Segment, changes: Mapping[str, Any], *, longest: int) -> None:
    if "text" in changes and not 0 < len(segment.text.strip()) <= LONGEST_TEXT:
        raise VoxloomError(f"the text must have 1 to {LONGEST_TEXT:,} characters; reject a segment that has no speech")
    if changes.keys() & {"start", "end"}:
        length = segment.recording.length
        if not 0 <= segment.start < segment.end <= length:
            raise VoxloomError(
                f"the start must be before the end, and both within the recording's {to_seconds(length):g} s"
            )
        if segment.span.length > longest:
            raise VoxloomError(
                f"it would last {to_seconds(segment.span.length):.1f} s, and the limit is 30 s; split it"
            )
    speakers = Speaker.objects.filter(corpus=segment.corpus_id, merged_into=None)
    if changes.get("speaker_id") is not None and not speakers.filter(pk=segment.speaker_id or 0).exists():
        raise VoxloomError(f"speaker {segment.speaker_id} is not one of this corpus's, or was merged into another")


def _successor(parts: list[Segment], span: Span, text: str) -> Segment:
    """The parts stay, superseded, since datasets and derived segments name them. It is as good as the worst."""
    worst = min(parts, key=lambda part: (part.verdict != "rejected", part.verdict == "accepted", part.kept))
    inherited = {name: getattr(worst, name) for name in _INHERITED.split()}
    segment = Segment.objects.create(start=span.start, end=span.end, text=text, is_edited=True, **inherited)
    segment.derived_from.set(Segment.objects.filter(derived__in=parts))
    Segment.objects.filter(pk__in=[part.pk for part in parts]).update(is_superseded=True, is_edited=True)
    rescore(segment)
    return segment
