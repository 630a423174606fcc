"""Cutting a real conversation into windows, where nobody speaks."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from voxloom.speech.cuts import Cut, Track, span_name
from voxloom.speech.spans import Span


def cut_windows(cuts: Sequence[Cut], barriers: Sequence[Span], *, longest: int) -> Iterator[Cut]:
    """`cuts` are one conversation's plain segments. `barriers` are its other speech, which no window may hold.

    Speech that runs on without a pause for more than `longest` comes out as one longer window.
    """
    window: list[Cut] = []
    for span, burst in _bursts(cuts, barriers):
        if window and (burst is None or span.end - window[0].offset > longest or burst[0].split != window[0].split):
            yield _joined(window)
            window = []
        window += burst or []
    if window:
        yield _joined(window)


def _bursts(cuts: Sequence[Cut], barriers: Sequence[Span]) -> Iterator[tuple[Span, list[Cut] | None]]:
    """Each stretch in which someone is always speaking, with its cuts, or None if it holds a barrier."""
    spoken = [(Span(cut.offset, cut.offset + cut.length), cut) for cut in cuts]
    span, burst = None, list[Cut | None]()
    for part, cut in sorted([*spoken, *((barrier, None) for barrier in barriers)], key=lambda item: item[0]):
        if span and part.start >= span.end:
            yield span, _all_known(burst)
            span, burst = None, []
        span = Span(span.start, max(span.end, part.end)) if span else part
        burst.append(cut)
    if span:
        yield span, _all_known(burst)


def _all_known(burst: list[Cut | None]) -> list[Cut] | None:
    known = [cut for cut in burst if cut]
    return known if len(known) == len(burst) else None


def _joined(cuts: Sequence[Cut]) -> Cut:
    if len(cuts) == 1:
        return cuts[0]
    span = Span(cuts[0].offset, max(cut.offset + cut.length for cut in cuts))
    tracks = tuple(Track(source, span) for source in dict.fromkeys(cut.tracks[0].source for cut in cuts))
    supervisions = tuple(
        replace(part, span=part.span.shifted(cut.offset - span.start)) for cut in cuts for part in cut.supervisions
    )
    return replace(cuts[0], tracks=tracks, supervisions=supervisions, name=span_name(cuts[0].conversation, *span))
