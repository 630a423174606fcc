"""Which cuts make up each batch. It follows from the seed alone, so a run that is resumed sees what it would have."""

import itertools
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from voxloom.speech.cuts import Cut, Supervision, Track
from voxloom.speech.spans import MAX_CLIP, Span, to_samples

SPEEDS = (0.9, 1.0, 1.1)

_GAP = to_samples(0.05), to_samples(0.3)
_OPEN_WINDOWS = 32
_LEFT_ALONE = 0.02
"""The share of cuts that get a window to themselves, as they will have when the model is used."""
_BUCKET = 50


@dataclass(frozen=True, slots=True)
class Batching:
    seed: int
    speed_perturb: bool = False
    token_room: int = 0
    """If it is not 0, cuts are packed into windows of 30 s whose labels have at most this many tokens."""
    bucketing: bool = False

    def examples(self, cuts: Sequence[tuple[Cut, int]], epoch: int) -> list[Cut]:
        """`cuts` each come with the length of their label."""
        chance = random.Random(f"{self.seed} {epoch}")
        shuffled = chance.sample(cuts, len(cuts))
        if self.speed_perturb:
            shuffled = [(at_speed(cut, chance.choice(SPEEDS)), tokens) for cut, tokens in shuffled]
        examples = _packed(shuffled, self.token_room, chance) if self.token_room else [cut for cut, _ in shuffled]
        return chance.sample(examples, len(examples))

    def batches(self, cuts: Sequence[tuple[Cut, int]], size: int) -> Iterator[Sequence[Cut]]:
        """Epoch after epoch."""
        for epoch in itertools.count():
            examples = self.examples(cuts, epoch)
            if self.bucketing:
                buckets = itertools.batched(examples, size * _BUCKET)
                examples = [cut for bucket in buckets for cut in sorted(bucket, key=lambda cut: cut.length)]
            batches = list(itertools.batched(examples, size))
            yield from random.Random(f"{self.seed} {epoch} order").sample(batches, len(batches))


def at_speed(cut: Cut, speed: float) -> Cut:
    """Unchanged if it would then be too long."""
    tracks = tuple(replace(t, offset=round(t.offset / speed), speed=t.speed * speed) for t in cut.tracks)
    parts = tuple(
        replace(s, span=Span(round(s.span.start / speed), round(s.span.end / speed))) for s in cut.supervisions
    )
    changed = replace(cut, tracks=tracks, supervisions=parts)
    return changed if changed.length <= MAX_CLIP else cut


@dataclass(slots=True, eq=False)
class _Window:
    language: str
    tracks: list[Track] = field(default_factory=list)
    supervisions: list[Supervision] = field(default_factory=list)
    end: int = 0
    tokens: int = 0

    def add(self, cut: Cut, tokens: int, gap: int) -> None:
        start = self.end + gap * bool(self.end)
        self.tracks += [replace(track, offset=track.offset + start) for track in cut.tracks]
        # Two cuts whose speakers are not known are taken to have different ones.
        self.supervisions += [
            replace(s, span=s.span.shifted(start), speaker=s.speaker or cut.name) for s in cut.supervisions
        ]
        self.end, self.tokens = start + cut.length, self.tokens + tokens


def _packed(cuts: Sequence[tuple[Cut, int]], token_room: int, chance: random.Random) -> list[Cut]:
    """Each goes into the fullest open window that has room for it."""
    windows, still_open = list[_Window](), list[_Window]()
    for cut, tokens in cuts:
        gap, is_alone = chance.randint(*_GAP), chance.random() < _LEFT_ALONE
        latest = -1 if is_alone else MAX_CLIP - gap - cut.length
        fitting = (
            w for w in still_open if w.end <= latest and w.tokens + tokens <= token_room and w.language == cut.language
        )
        if not (window := max(fitting, key=lambda window: window.end, default=None)):
            windows.append(window := _Window(cut.language))
            still_open += [window] * (not is_alone)
        window.add(cut, tokens, gap)
        if len(still_open) > _OPEN_WINDOWS:
            still_open.remove(max(still_open, key=lambda window: window.end))
    return [Cut(tuple(window.tracks), tuple(window.supervisions), language=window.language) for window in windows]
