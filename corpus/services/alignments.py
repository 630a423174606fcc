"""Aligning a session, and putting the result in place of the last without losing anyone's work."""

import io
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from corpus.alignment import slopal
from corpus.alignment.align import VERSION, Aligned, align
from corpus.alignment.report import make_report
from corpus.alignment.scores import DEFAULT_LIMITS, Limits
from corpus.alignment.script import TurnText
from corpus.models import Alignment, Draft, Segment, Session, Turn
from corpus.options import CutOptions
from corpus.services.digests import digest_of
from corpus.services.drafts import read_draft
from corpus.transcripts.notes import Note
from voxloom.jobs.progress import Progress
from voxloom.speech.spans import Span, to_samples

_LOSS_PREVIEW = 300
_JUDGEMENT = [
    "alignment",
    "turn",
    "heard",
    "wer",
    "cer",
    "edge_cer",
    "characters_per_s",
    "kept",
    "reason",
    "is_superseded",
]


def align_session(session: Session, drafts: Sequence[Draft], *, options: CutOptions, progress: Progress) -> Alignment:
    """The current alignment of `session` to `drafts`, computed only if its inputs have changed."""
    turns = list(session.turns.select_related("speaker"))
    texts = turn_texts(turns)
    recorded = options.model_dump(include=set(CutOptions.model_fields))
    digest = digest_of(
        VERSION, recorded, [draft.pk for draft in drafts], [(t.pk, t.speaker_id, t.notes) for t in turns]
    )
    current = session.alignments.filter(is_current=True, digest=digest).defer("word_times", "losses").first()
    if current and not current.segments.filter(is_superseded=True).exists():
        return current
    progress.begin(f"Aligning {session.name}")
    heard = [read_draft(draft) for draft in drafts]
    while True:
        curated = _curated(drafts)
        aligned = align(
            heard,
            texts,
            session.corpus.language,
            matcher=options.matcher,
            limits=_limits(options),
            max_samples=to_samples(options.max_seconds),
            curated=curated,
        )
        alignment = _alignment_row(aligned, turns, drafts)
        alignment.session, alignment.run, alignment.options, alignment.digest = session, progress.run, recorded, digest
        with progress.commit():
            old = list(
                Segment.objects.filter(recording__drafts__in=drafts).select_for_update(of=("self",), no_key=True)
            )
            # Someone may have touched a segment while this was computed. Then it is computed again.
            if _curated(drafts) == curated:
                session.alignments.filter(is_current=True).update(is_current=False)
                alignment.save()
                alignment.drafts.set(drafts)
                _replace_segments(old, _segment_rows(aligned, alignment, turns, drafts))
                return alignment


def turn_texts(turns: Sequence[Turn]) -> list[TurnText]:
    return [TurnText(turn.text, [Note(**note) for note in turn.notes], turn.speaker_id) for turn in turns]


def _limits(options: CutOptions) -> Limits:
    given = options.model_dump(include={"max_wer", "max_cer", "max_edge_cer"}, exclude_none=True)
    return replace(slopal.LIMITS if options.matcher == "slopal" else DEFAULT_LIMITS, **given)


def _curated(drafts: Sequence[Draft]) -> list[list[Span]]:
    touched = Segment.objects.current().touched().values_list("start", "end")
    return [[Span(*span) for span in touched.filter(recording=draft.recording_id)] for draft in drafts]


def _alignment_row(aligned: Aligned, turns: Sequence[Turn], drafts: Sequence[Draft]) -> Alignment:
    ids = [draft.recording_id for draft in drafts]
    archive = io.BytesIO()
    np.savez_compressed(archive, words=aligned.word_times, recordings=ids)
    losses: list[dict[str, Any]] = [
        asdict(loss)
        | {"text": loss.text[:_LOSS_PREVIEW], "recording": None if loss.recording is None else ids[loss.recording]}
        for loss in aligned.losses
    ]
    names = [turn.speaker.name if turn.speaker else None for turn in turns]
    report = make_report(aligned, names, samples=sum(draft.recording.length for draft in drafts))
    report |= {"belongs": aligned.belongs, "unmatched": [ids[index] for index in aligned.unmatched]}
    return Alignment(recogniser=drafts[0].recogniser, word_times=archive.getvalue(), losses=losses, report=report)


def _segment_rows(
    aligned: Aligned, alignment: Alignment, turns: Sequence[Turn], drafts: Sequence[Draft]
) -> list[Segment]:
    return [
        Segment(
            corpus_id=alignment.session.corpus_id,
            recording_id=drafts[segment.recording].recording_id,
            start=segment.span.start,
            end=segment.span.end,
            speaker_id=segment.speaker,
            text=segment.text,
            alignment=alignment,
            turn=turns[segment.turn],
            heard=segment.heard,
            kept=not segment.objection,
            reason=segment.objection or "",
            **asdict(segment.scores),
        )
        for segment in aligned.segments
    ]


def _replace_segments(old: Sequence[Segment], new: Sequence[Segment]) -> None:
    """A segment that comes out as it did before keeps its row. Other untouched ones are superseded."""

    def content(segment: Segment) -> tuple[object, ...]:
        return segment.recording_id, segment.span, segment.text, segment.speaker_id

    replaceable = Segment.objects.filter(pk__in=[row.pk for row in old], origin=Segment.Origin.ALIGNED).untouched()
    ids = {content(segment): segment.pk for segment in replaceable}
    replaceable.current().update(is_superseded=True)
    for segment in new:
        segment.pk = ids.get(content(segment))
    Segment.objects.bulk_create(
        new, batch_size=1000, update_conflicts=True, unique_fields=["id"], update_fields=_JUDGEMENT
    )
