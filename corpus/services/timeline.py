"""A session laid out in time and beside its transcript: what was kept, what was not, and why."""

from collections import defaultdict
from dataclasses import dataclass, field

from corpus.alignment.scores import Reason
from corpus.models import Recording, Segment, Session, Turn
from corpus.models.segments import judgement
from voxloom.jobs.wording import clock
from voxloom.speech.spans import Span, to_seconds


@dataclass(frozen=True, slots=True)
class Stretch:
    """A segment, or some speech or text that is in none."""

    status: str
    """accepted, kept, rejected, dropped or lost"""
    reason: str
    text: str
    span: Span | None = None
    segment: int | None = None
    speaker: str = ""

    @property
    def key(self) -> int:
        """Ties its place on the timeline to its place in the transcript."""
        return self.segment or -abs(hash(self.span))

    @property
    def when(self) -> str:
        return clock(to_seconds(self.span.start)) if self.span else ""


@dataclass(slots=True)
class Passage:
    turn: Turn | None
    stretches: list[Stretch] = field(default_factory=list)


@dataclass(slots=True)
class Timeline:
    lanes: dict[Recording, list[Stretch]]
    passages: list[Passage]
    """A turn each, in order, and last whatever belongs to none."""


def timeline_of(session: Session) -> Timeline:
    recordings = session.recordings.in_bulk()
    turns = list(session.turns.select_related("speaker").defer("words", "speaker__words"))
    lanes: dict[Recording, list[Stretch]] = {recording: [] for recording in session.recordings.all()}
    by_turn: dict[int | None, list[tuple[tuple[int, int], Stretch]]] = defaultdict(list)

    def add(stretch: Stretch, recording: int | None, turn: int | None) -> None:
        place = len(recordings), 0
        if stretch.span and recording in recordings:
            lanes[recordings[recording]].append(stretch)
            place = recordings[recording].order, stretch.span.start
        by_turn[turn].append((place, stretch))

    for segment in Segment.objects.current().filter(recording__in=recordings).select_related("speaker"):
        status = judgement(segment.verdict, segment.kept)
        reason = Reason(segment.reason).words if status == "dropped" else ""
        stretch = Stretch(status, reason, segment.text, segment.span, segment.pk, str(segment.speaker or ""))
        add(stretch, segment.recording_id, segment.turn_id)
    for loss in session.alignments.filter(is_current=True).values_list("losses", flat=True).first() or ():
        if loss["reason"] != Reason.CURATED:
            turn = turns[loss["turn"]].pk if loss["turn"] is not None and loss["turn"] < len(turns) else None
            add(
                Stretch("lost", Reason(loss["reason"]).words, loss["text"], loss["span"] and Span(*loss["span"])),
                loss["recording"],
                turn,
            )
    passages = [
        Passage(turn, [stretch for _, stretch in sorted(by_turn[turn.pk if turn else None], key=lambda pair: pair[0])])
        for turn in [*turns, None]
    ]
    return Timeline(lanes, [passage for passage in passages if passage.turn or passage.stretches])
