"""The default profile, and speakers whose utterances have lengths and no audio."""

import msgspec

from simulation.conversations.drawing import Timer
from simulation.conversations.script import Casting
from simulation.conversations.simulator import Company, Staging
from simulation.conversations.utterances import MS, Utterance
from simulation.timing import SHIPPED
from simulation.timing.profile import Profile
from voxloom.speech.cuts import Source, Supervision
from voxloom.speech.spans import Span

PROFILE = msgspec.json.decode(SHIPPED.read_bytes(), type=Profile)
BASE = PROFILE.base


def company(lengths_ms, hours):
    speakers = [
        [
            Utterance(
                Source(f"{who}-{n}", f"{who}-{n}"),
                Span(300, 300 + MS * ms),
                Span(0, MS * ms + 5000),
                ms,
                -20,
                Supervision(Span(0, 0), f"{who}-{n}", f"p{who}", who + 1),
            )
            for n, ms in enumerate(own)
        ]
        for who, own in enumerate(lengths_ms)
    ]
    return Company(speakers, "train", "en", hours * 3_600_000)


def staging(sizes=(2,), simulator="tilted", seed=0, **more):
    return Staging(Timer.of(PROFILE, simulator), Casting(sizes, 30, PROFILE.keeps_floor, 4), seed, **more)
