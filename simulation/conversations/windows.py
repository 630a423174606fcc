"""A conversation as Cuts: windows of at most 30 s that hold whole turns and end in a gap."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from simulation.conversations.placing import LONGEST_BURST_MS, Turn
from simulation.conversations.script import LEVEL_DB, gain_db
from simulation.conversations.utterances import MARGIN, MS
from voxloom.speech.cuts import Cut, Source, Track, span_name
from voxloom.speech.spans import MAX_CLIP, Span, to_samples

_LONGEST_LEAD = to_samples(1)


class Noise(NamedTuple):
    source: Source
    span: Span
    level_db: float


def windows(turns: Sequence[Turn], levels_db: Sequence[float], like: Cut, *, apart: bool = False) -> Iterator[Cut]:
    """`like` gives the conversation's name, language and split. With `apart`, each turn has a window to itself."""
    groups, done = [[turn] for turn in turns] if apart else _grouped(turns), 0
    for group, following in zip(groups, [*groups[1:], None], strict=True):
        first, last = MS * group[0].start, MS * max([turn.end for turn in group])
        end = min(last + MARGIN, (last + MS * following[0].start) // 2) if following else last + MARGIN
        start, tracks, labels = max(done, first - _LONGEST_LEAD, end - MAX_CLIP), [], []
        for began, ended, seat, said in group:
            at, until = MS * began - start, MS * ended - start
            lead = min(MARGIN, at, said.span.start - said.room.start)
            span = Span(said.span.start - lead, min(said.span.end + min(MARGIN, end - start - until), said.room.end))
            tracks.append(Track(said.source, span, at - lead, gain_db(said, levels_db[seat])))
            labels.append(replace(said.label, span=Span(at, until)))
        name, done = span_name(like.conversation, start, end), end
        yield replace(like, tracks=tuple(tracks), supervisions=tuple(labels), name=name, offset=start)


def with_noise(cuts: Sequence[Cut], noise: Noise, snr_db: float, chance: random.Random) -> Iterator[Cut]:
    """One noise runs under the whole conversation, and starts again where it ends."""
    phase, gain = chance.randrange(noise.span.length), round(LEVEL_DB - snr_db - noise.level_db, 2)
    for cut in cuts:
        tracks, at, length = list(cut.tracks), 0, cut.length
        while at < length:
            start = noise.span.start + (phase + cut.offset + at) % noise.span.length
            tracks.append(Track(noise.source, Span(start, min(start + length - at, noise.span.end)), at, gain))
            at += tracks[-1].length
        yield replace(cut, tracks=tuple(tracks))


def _grouped(turns: Sequence[Turn]) -> list[list[Turn]]:
    groups, floor, burst = [list[Turn]()], 0, 0
    for turn in turns:
        group = groups[-1]
        burst, floor = len(group) if turn.start > floor else burst, max(floor, turn.end)
        group.append(turn)
        if burst and floor - group[0].start > LONGEST_BURST_MS:
            groups[-1:], burst = [group[:burst], group[burst:]], 0
    return groups
