"""Simulating conversations from a dataset, and freezing them as another."""

import itertools
from dataclasses import replace
from typing import Any

import numpy as np

from corpus.models import Dataset
from corpus.services.cuts import frozen_cuts
from corpus.services.digests import digest_of
from corpus.services.freezing import freeze_made
from corpus.services.naming import corpora_of, dataset_named
from corpus.services.reports import dataset_report
from corpus.services.selection import Made
from simulation.conversations.aiming import aim
from simulation.conversations.drawing import Timer
from simulation.conversations.script import Casting
from simulation.conversations.simulator import Staging
from simulation.models import Simulation
from simulation.options import SimulateOptions
from simulation.services.noises import take_in_noise
from simulation.services.profiles import config_for, profile_named
from simulation.services.sources import Sources
from simulation.timing.measuring import Timing
from simulation.timing.profile import Profile
from simulation.timing.tilt import EDGES, Density
from voxloom.jobs.progress import Progress
from voxloom.jobs.registry import Outcome
from voxloom.speech.cuts import TRAIN
from voxloom.speech.errors import VoxloomError


def simulate_dataset(
    options: SimulateOptions,
    progress: Progress,
    *,
    must_reach: bool = True,
    is_apart: bool = False,
    real: Dataset | None = None,
) -> Outcome:
    """A study takes the nearest timing to be had, may keep the utterances apart, and may add `real`'s train split."""
    source, profile = dataset_named(options.dataset), profile_named(options.profile)
    if source.name == options.name:
        raise VoxloomError(f"{options.name!r} is the source's own name; give the new dataset another --name")
    staging = _staging(options, profile.fitted, is_apart=is_apart)
    if must_reach:
        staging.timer.profile.base.theta_for(options.targets)
    sources, corpora = Sources(source, options, progress), [c for own in (source, real) if own for c in corpora_of(own)]
    companies, problems = sources.companies(), sources.problems
    if options.noise:
        corpus, noises, bad = take_in_noise(
            options.noise, companies[0].language, progress, is_from_web=options.is_from_web
        )
        companies = [replace(company, noises=noises[company.split]) for company in companies]
        corpora, problems = [*corpora, corpus], problems + bad
    progress.begin("Planning the conversations")
    theta = [float(part) for part in options.theta.split(",")] if options.theta else [0.0] * 4
    if options.targets:
        largest = max(companies, key=lambda company: company.ms)
        theta = [
            round(x, 4) for x in aim(staging.timer, staging.blocks(largest), options.targets, must_reach=must_reach)
        ]
    recipe = options.model_dump(mode="json", exclude={"name", "is_from_web"}) | {
        "job": "simulate",
        "dataset": str(source),
    }
    # Two simulations may be combined, so their conversations must not share names.
    mark, timing = digest_of(recipe | {"dataset": source.digest, "noise": bool(options.noise)})[:8], Timing()
    cuts = itertools.chain(
        *(staging.cuts(company, theta, name=f"sim-{mark}-{company.language}", timing=timing) for company in companies),
        frozen_cuts(real.cuts.usable().filter(split=TRAIN)) if real else (),
    )
    made = Made(cuts, corpora, recipe, [f"Its conversations are simulated, from {source}.", *sources.notes])
    # Any speaker whom its splits share, the source's splits shared too.
    dataset = freeze_made(options.name, made, progress, include=[], share_speakers=True)
    with progress.commit():
        config = config_for(profile, options.simulator, theta) if options.fixed_gap is None else None
        report = _report(options, staging.timer.profile, timing) | {"source": str(source), "skipped": sources.skipped}
        report |= {name: config and getattr(config, name) for name in ("theta", "phi")} | {
            "drawn": config and config.statistics
        }
        known = {"source": source, "config": config, "report": report, "run": progress.run}
        simulation, is_new = Simulation.objects.get_or_create(dataset=dataset, defaults=known)
    return Outcome.with_problems(
        dataset_report(dataset) | report | {"simulation": simulation.pk, "is_new": is_new}, problems
    )


def distances(density: Density, profile: Profile) -> dict[str, float]:
    return {corpus.name: density.distance_to(corpus.density) for corpus in profile.corpora}


def _staging(options: SimulateOptions, profile: Profile, *, is_apart: bool) -> Staging:
    return Staging(
        Timer.of(profile, options.simulator, options.fixed_gap),
        Casting(options.speakers or [2], options.turns, profile.keeps_floor, options.level_spread),
        options.seed,
        counts_speech=options.hours_of == "speech",
        has_backchannels=options.backchannels and not is_apart,
        is_apart=is_apart,
        snr_db=(options.min_snr, options.max_snr),
    )


def _report(options: SimulateOptions, profile: Profile, timing: Timing) -> dict[str, Any]:
    counts, _ = np.histogram(np.clip(np.array(timing.offsets) / 1000 + 1e-6, EDGES[0], EDGES[-1]), EDGES)
    return {
        "profile": options.profile,
        "asked": options.targets,
        "measured": timing.statistics() | {"distances": distances(Density.of(counts.tolist()), profile)},
        "corpora": {corpus.name: corpus.statistics for corpus in profile.corpora},
    }
