"""A study: its search, then its controls, then its winner again."""

from simulation.models import Study, Trial
from simulation.options import StudyOptions, TrialOptions
from simulation.services.searching import Search
from simulation.services.setting_up import open_study
from simulation.services.trials import record_failure, take_stock
from voxloom.jobs.locks import advisory_lock
from voxloom.jobs.models import CPU, GPU, Worker
from voxloom.jobs.progress import Progress
from voxloom.jobs.queueing import cancel
from voxloom.jobs.registry import Job, Outcome
from voxloom.jobs.steps import fan_out
from voxloom.speech.errors import VoxloomError


def run_study(options: StudyOptions, trial: Job[TrialOptions], progress: Progress) -> Outcome:
    if options.pause:
        if not (study := Study.objects.filter(name=options.name).first()):
            raise VoxloomError(f"there is no study named {options.name!r}; the admin lists them")
        cancel(study.run)
        return Outcome({"name": study.name, "is_paused": True})
    is_fresh = not Study.objects.filter(name=options.name, run=progress.run).exists()
    search = Search(study := open_study(options, progress))
    if is_fresh and not search.scored() and not search.options.external:
        # If nothing at all worked, the fault was not in the timings.
        study.trials.filter(state=Trial.State.FAILED).update(state=Trial.State.PENDING, error="")
    while not search.options.external and (pending := _pending(search, progress)):
        steps = [TrialOptions(study=study.pk, number=own.number) for own in pending]
        for own, outcome in zip(pending, fan_out(trial, steps, progress, must_succeed=False), strict=True):
            if outcome.problems:
                record_failure(own, outcome.problems[0], progress)
    take_stock(search, progress)
    return Outcome(study.report)


def _pending(search: Search, progress: Progress) -> list[Trial]:
    trials = search.study.trials
    if pending := list(trials.filter(state=Trial.State.PENDING)):
        return pending
    if not search.scored() and (failed := trials.last()):
        raise VoxloomError(f"every trial failed, the last because {failed.error}")
    if to_come := search.to_come:
        progress.begin("Choosing the next timings")
        # One trial shows whether the set-up works. The rest of the hypercube can then go at once.
        count = max(search.initial - done, 0) or _room(search, progress) if (done := trials.count()) else 1
        new = search.next_trials(min(count, to_come))
    else:
        new = _controls(search, search.winner())
    with advisory_lock(search.lock), progress.commit():
        search.add(new)
    return new


def _room(search: Search, progress: Progress) -> int:
    """How many trials can go at once."""
    if search.options.parallel or not progress.run.queue:
        return search.options.parallel or 1
    queue = CPU if search.options.device == "cpu" else GPU
    workers = Worker.objects.alive().filter(queues__contains=[queue])
    return max(sum(max(len(worker.devices) // progress.run.gpus * (queue == GPU), 1) for worker in workers), 1)


def _controls(search: Search, winner: Trial | None) -> list[Trial]:
    """Those not yet tried. A study that was extended may have a new winner to repeat."""
    if not winner:
        return []
    seeds = search.options.seeds or 0
    wanted = [search.trial(kind) for kind in (Trial.Kind.UNSIMULATED, Trial.Kind.FIXED) if seeds]
    wanted += [search.trial(Trial.Kind.BASE, repeat=repeat) for repeat in range(seeds)]
    # If its weights were removed while another seemed better, the seeds that the search gave it are trained again too.
    alike = [trial for trial in search.scored() if trial.point == winner.point]
    done = {trial.seed for trial in alike} if any(trial.model and trial.model.has_weights for trial in alike) else set()
    again = (search.trial(Trial.Kind.WINNER, point=winner.point, repeat=repeat) for repeat in range(max(seeds, 1)))
    wanted += [trial for trial in again if trial.seed not in done]
    known = list(search.study.trials.values_list("kind", "seed", "point"))
    return [trial for trial in wanted if (trial.kind, trial.seed, trial.point) not in known]
