"""For those who train elsewhere: the next θ, and its scores."""

from django.db import transaction

from simulation.conversations.drawing import Timer
from simulation.models import Study, Trial
from simulation.options import TrialResult
from simulation.services.reports import study_report
from simulation.services.searching import Search
from simulation.services.simulating import distances
from voxloom.jobs.locks import advisory_lock
from voxloom.speech.cuts import DEV, TEST
from voxloom.speech.errors import ConflictError, VoxloomError


def ask(study: Study) -> Trial:
    search = _external(study)
    with advisory_lock(search.lock):
        if not search.to_come:
            raise ConflictError(
                f"all {search.options.trials} trials were handed out; extend the study with more `trials`"
            )
        (trial,) = search.next_trials(1)
        assert trial.config
        density = Timer.of(search.space.profile, search.simulator).base.tilted(trial.config.theta)
        trial.statistics = trial.config.statistics | {"distances": distances(density, search.space.profile)}
        with transaction.atomic():
            search.add([trial])
    return trial


def tell(trial: Trial, result: TrialResult) -> Trial:
    """The same result twice changes nothing, and another is refused."""
    search, scores = _external(trial.study), result.model_dump(include={DEV, TEST}, exclude_none=True)
    with advisory_lock(search.lock):
        trial.refresh_from_db()
        if trial.state != Trial.State.PENDING and (trial.scores, trial.error) != (scores, result.error):
            raise ConflictError(f"trial {trial.number} already has another result, which stands")
        trial.scores, trial.error, trial.state = (
            scores,
            result.error,
            Trial.State.DONE if result.dev else Trial.State.FAILED,
        )
        trial.save()
        Study.objects.filter(pk=trial.study_id).update(report=study_report(search, search.winner()))
    return trial


def _external(study: Study) -> Search:
    if not (search := Search(study)).options.external:
        raise VoxloomError(f"the study {study.name!r} trains its own trials; begin one with `external`")
    return search
