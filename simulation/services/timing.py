"""Measuring conversations' timing, and fitting a profile to it."""

import itertools
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from corpus.formats.names import free_name
from corpus.formats.reading import Reading
from corpus.models import Segment
from corpus.option_types import boundary
from corpus.services.cuts import frozen_cuts, segment_cuts
from corpus.services.naming import corpus_named, dataset_named
from simulation.models import TimingProfile
from simulation.options import TimingOptions
from simulation.timing.files import Recordings, read_corpora
from simulation.timing.measuring import Timing
from voxloom.jobs.progress import Progress
from voxloom.jobs.registry import Outcome
from voxloom.speech.cuts import Cut
from voxloom.speech.errors import VoxloomError
from voxloom.speech.spans import SAMPLE_RATE


def measure(options: TimingOptions) -> tuple[dict[str, Any], dict[str, Timing]]:
    """The report has them all together, and each under `corpora`. Files need no database."""
    reading = Reading(Path(), None, options.encoding, boundary(is_from_web=options.is_from_web), options.tier)
    corpora = read_corpora(options.files, reading)
    for name in options.corpus:
        segments = Segment.objects.current().filter(corpus=corpus_named(name)).exclude(verdict=Segment.Verdict.REJECTED)
        corpora[free_name(name, corpora)] = _recordings(segment_cuts(segments.consented()))
    for name in options.dataset:
        corpora[free_name(name, corpora)] = _recordings(frozen_cuts(dataset_named(name).cuts.usable()))
    whole, timings = Timing(), {name: Timing() for name in corpora}
    for name, recordings in corpora.items():
        for timing, spoken in itertools.product([whole, timings[name]], recordings.values()):
            timing.add(spoken)
    if not whole.offsets:
        raise VoxloomError(f"the speaker never changes within a recording of {', '.join(corpora)}; give conversations")
    return whole.statistics() | {"corpora": {name: timing.statistics() for name, timing in timings.items()}}, timings


def measure_and_fit(options: TimingOptions, progress: Progress) -> Outcome:
    from simulation.timing.profile import fit_profile

    progress.begin("Reading who speaks when")
    report, timings = measure(options)
    if not options.name:
        return Outcome(report)
    progress.begin("Fitting the profile")
    figures = msgspec.json.decode(msgspec.json.encode(fit_profile(timings, credit=options.credit)))
    with progress.commit():
        stored, _ = TimingProfile.objects.get_or_create(
            name=options.name, defaults={"figures": figures, "run": progress.run}
        )
    if [own["statistics"] for own in stored.figures["corpora"]] != [own["statistics"] for own in figures["corpora"]]:
        raise VoxloomError(f"there is already a profile named {options.name!r}, of other data; choose another --name")
    return Outcome(report | {"profile": {"id": stored.pk, "name": stored.name, **stored.figures}})


def _recordings(cuts: Iterable[Cut]) -> Recordings:
    recordings: Recordings = defaultdict(list)
    for cut in cuts:
        for part in cut.supervisions:
            if part.speaker_id:
                start, end = (round(1000 * (cut.offset + edge) / SAMPLE_RATE) for edge in part.span)
                recordings[cut.conversation].append((start, end, part.speaker_id))
    return recordings
