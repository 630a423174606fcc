"""Hearing a timing before any dataset is made with it."""

import itertools
from collections import defaultdict
from collections.abc import Sequence

from corpus import models
from corpus.models import Dataset
from corpus.services.cuts import frozen_cuts
from simulation.conversations.drawing import Timer
from simulation.conversations.script import Casting
from simulation.conversations.simulator import Company, Staging
from simulation.conversations.utterances import Sounding, Utterance, utterances_of
from simulation.models import Trim
from simulation.services.conversations import Conversation
from simulation.services.sources import trim_key
from simulation.timing.measuring import Timing
from simulation.timing.profile import Profile
from voxloom.speech.cuts import TRAIN, Cut

_WINDOWS, _TURNS, _LONGEST_MS = 30, 10, 60_000


def sample_of(source: Dataset, profile: Profile, theta: Sequence[float]) -> Cut | None:
    """A short conversation that is stored nowhere, from utterances that an earlier simulation trimmed."""
    cuts = {trim_key(cut): cut for cut in frozen_cuts(source.cuts.filter(pk__in=_some(source))) if cut.is_plain}
    speakers = defaultdict[int, list[Utterance]](list)
    for key, edges, level in (
        Trim.objects.filter(key__any=cuts).exclude(edges=[]).order_by("key").values_list("key", "edges", "level_db")
    ):
        if len(parts := cuts[key].supervisions) == 1 and parts[0].speaker_id:
            speakers[parts[0].speaker_id] += utterances_of(cuts[key], Sounding(edges, level), [])
    shortest = [sorted(own, key=lambda said: said.length_ms)[:_TURNS] for own in speakers.values()]
    if len(pair := sorted(shortest, key=len)[-2:]) < 2:
        return None
    staging = Staging(Timer.of(profile, "tilted"), Casting([2], _TURNS, keeps_floor=0, level_spread_db=0), seed=0)
    made = list(staging.cuts(Company(pair, TRAIN, "", _LONGEST_MS), theta, name="sample", timing=Timing()))
    return Conversation([cut for cut in made if cut.conversation == made[0].conversation], True, (None, None)).whole


def _some(source: Dataset) -> list[int]:
    """Of those that its latest simulation began with."""
    simulated = source.simulations.values("dataset")[:1]
    used = models.Cut.objects.filter(dataset=simulated).values_list("segments", flat=True)[:_WINDOWS]
    return list(
        source.cuts.usable().filter(segments__overlap=list(itertools.chain(*used))).values_list("pk", flat=True)
    )
