"""A study's trials and their analysis, as JSON."""

from collections.abc import Sequence
from typing import Any

from simulation.models import Trial
from simulation.search.analysis import Tried, analyse
from simulation.search.space import OBJECTIVES
from simulation.services.searching import Search
from training.services.standings import against
from voxloom.speech.cuts import DEV, TEST


def study_report(search: Search, winner: Trial | None) -> dict[str, Any]:
    study = search.study
    trials = list(study.trials.select_related("config", "model").prefetch_related("evaluations"))
    tried = [Tried(t.number, t.kind, t.config.theta, t.statistics, t.scores) for t in search.scored() if t.config]
    scored_on = {(row.split, row.data_digest) for trial in trials for row in trial.evaluations.all()}
    return {
        "id": study.pk,
        "name": study.name,
        "protocol": search.options.protocol,
        "profile": study.profile.name,
        "to_come": search.to_come,
        "trials": list(map(trial_report, trials)),
        "winner": winner and winner.number,
        "best_model": None,
        "analysis": analyse(tried),
        "surrogate": search.surrogate_view(),
        "controls": _controls([trial for trial in trials if trial.state == Trial.State.DONE], winner),
        "has_lost_consent": len(scored_on) > len(dict(scored_on)),
    }


def trial_report(trial: Trial) -> dict[str, Any]:
    plain = "number kind seed state error targets statistics scores"
    return {
        "id": trial.pk,
        **{name: getattr(trial, name) for name in plain.split()},
        **{name: trial.config and getattr(trial.config, name) for name in ("theta", "phi")},
        "model": trial.model and trial.model.name,
    }


def _controls(done: Sequence[Trial], winner: Trial | None) -> list[dict[str, Any]]:
    """Each against the untilted base. The winner was chosen on dev, so where there is a test split, that is used."""
    kinds = Trial.Kind
    groups = {kind: [t for t in done if t.kind == kind] for kind in (kinds.UNSIMULATED, kinds.FIXED, kinds.BASE)}
    groups[kinds.WINNER] = list({t.seed: t for t in done if winner and t.point == winner.point}.values())
    split = TEST if all(TEST in trial.scores for trial in done) else DEV
    scored = {
        kind: [e for trial in own for e in trial.evaluations.all() if e.split == split] for kind, own in groups.items()
    }
    # A change of consent changes the cuts. Only scores on those of the latest base compare with it.
    latest = {row.data_digest for row in scored[kinds.BASE][-1:]}
    alike = {kind: [row for row in own if row.data_digest in latest] for kind, own in scored.items()}
    return [
        {"kind": kind.value, "split": split, **against(alike[kinds.BASE], own, OBJECTIVES[0])}
        for kind, own in alike.items()
        if own
    ]
