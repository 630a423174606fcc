"""The dashboard on 400,000 generated segments and 200 evaluations of 10,000 utterances, through a real server.

An ablation and a study are made up of those evaluations, and of scores from the synthetic surface.

python -m benchmarks.dashboard [HOME]. A HOME is kept, and its rows are used again by the next run.
"""

import itertools
import json
import statistics
import sys
import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from benchmarks.callbacks import CALLBACK, components, page_request, rows_request
from benchmarks.scale import generated_home
from benchmarks.serving import Site, serving

if TYPE_CHECKING:
    from training.models import Evaluation

_EVALUATIONS, _UTTERANCES, _STEPS, _VIEWS = 200, 10_000, 2000, 20
_TRIALS, _VOICES = 25, 8


def add_evaluations() -> None:
    """One is scored for real. Each of the others has its hypotheses, but for a share that it gets right."""
    from django.conf import settings
    from django.db import connection

    from corpus.jobs import dataset
    from corpus.models import Dataset, Segment
    from training.jobs import evaluate
    from training.models import Evaluation, Point, TrainedModel
    from voxloom.jobs.bulk import copy_rows
    from voxloom.jobs.running import run_job

    tested = Segment.objects.filter(corpus__name="voices").order_by("id").values("pk")[:_UTTERANCES]
    Segment.objects.filter(pk__in=tested).update(source_split="test")
    run, _ = run_job(dataset, dataset.options(name="test", corpus=["voices"], source_split="test", benchmark=True))
    cuts = (frozen := Dataset.objects.get(name="test")).cuts.all()
    lines = (f"{cut.name} {cut.without_audio.text.replace('ba', 'pa').replace('k', 'g', cut.pk % 3)}\n" for cut in cuts)
    (file := settings.VOXLOOM_HOME / "hypotheses.txt").write_text("".join(lines))
    evaluation = Evaluation.objects.get(
        pk=run_job(evaluate, evaluate.options(model=str(file), dataset="test"))[1].report["id"]
    )
    first, report = evaluation.pk, dict(evaluation.report or {})
    for n in range(1, _EVALUATIONS):
        recipe = {"seed": n % 2, "learning_rate": n // 2 * 1e-6, "metric": "wer"}
        model = TrainedModel.objects.create(
            name=f"m{n}", folder_name=str(n), dataset=frozen, trained_on=[], recipe=recipe, report={}, run=run
        )
        copy_rows(Point, ["model", "step", "loss"], ((model.pk, step, 1 / step) for step in range(1, _STEPS)))
        evaluation.pk, evaluation.system, evaluation.decoder, evaluation.model = None, model.name, f"trained {n}", model
        evaluation.report = report | {"parameters": 10**6 * n}
        evaluation.save()
        with connection.cursor() as cursor:
            cursor.execute(
                "INSERT INTO training_hypothesis "
                "(evaluation_id, cut_id, cut_digest, said, counts, errors, spelling_errors) "
                "SELECT %s, cut_id, cut_digest, said, CASE WHEN random() > %s THEN counts "
                "ELSE jsonb_set(counts, '{wer,0}', '0') END, errors, 0 "
                "FROM training_hypothesis WHERE evaluation_id = %s",
                [evaluation.pk, n / 400, first],
            )
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")


def add_ablation(evaluations: Sequence["Evaluation"], *, llms: Sequence[str] = ("a", "b", "c")) -> None:
    """Three models in every condition, with three seeds each. The evaluations take turns as their scores."""
    from augmentation.models import Cell
    from augmentation.planning.grid import arms
    from augmentation.services.tables import ablation_table

    dataset, run, turns = evaluations[0].dataset, evaluations[0].run, itertools.cycle(evaluations)
    grid = list(arms([], ratios=[1, 0.25, 0.5], pools=["4+4", "8+0", "0+8"], llms=llms))
    words = [{"word": f"word{n}", "sentences": 500 - n, "share": 0.05, "real_share": 0.01} for n in range(20)]
    voice = {"gender": "female", "accent": "", "base_voice": "generated", "clips": _UTTERANCES // _VOICES}
    made = {
        **dict.fromkeys(["synthetic_cuts", "real_cuts"], _UTTERANCES),
        **dict.fromkeys(["synthetic_hours", "real_hours"], 12.5),
        **dict.fromkeys(["llm", "tts", "verifier"], "generated"),
        "tokens": {"in": 0, "out": 0},
        "is_cloned": False,
        "max_cer": 0.1,
        "calibrated_on": 100,
        "tried": _UTTERANCES + 900,
        "rejections": {"too long": 600, "a copy": 300},
        "overused": {"share": 0.2, "words": words},
        "voices": [voice | {"id": n, "name": f"synthetic-{n}"} for n in range(_VOICES)],
    }
    dataset.augmentations.create(dataset=dataset, report=made, run=run)
    ablation = dataset.ablations.create(name="generated", options={}, run=run)
    cells = {(model, arm): [Cell(evaluation=next(turns)) for _ in range(3)] for model in "SML" for arm in grid}
    ablation.report = ablation_table(ablation, cells, {arm.data: made for arm in grid if arm.data}, "wer")
    ablation.report |= {"test": str(dataset), "test_cuts": _UTTERANCES, "normaliser": evaluations[0].normaliser}
    ablation.report |= {"steps": _STEPS, "batch_size": 16}
    ablation.save()


def add_study() -> None:
    """An external one. Only its last trial is told through the service, which fits the model and analyses them all."""
    import numpy as np

    from benchmarks.surface import Surface
    from simulation.jobs import study
    from simulation.models import Study, Trial
    from simulation.options import TrialResult
    from simulation.services.external import ask, tell
    from voxloom.jobs.running import run_job

    run_job(study, study.options(name="generated", external=True, trials=_TRIALS, initial=_TRIALS))
    stored, random = Study.objects.get(name="generated"), np.random.default_rng(0)
    surface = Surface(stored.profile.fitted)
    for _ in range(_TRIALS):
        trial = ask(stored)
        assert trial.config
        for split in ("dev", "test"):
            trial.scores[split] = dict(zip(("scwer", "sccer"), surface.scores(trial.config.theta, random), strict=True))
        trial.state = Trial.State.DONE
        trial.save()
    tell(trial, TrialResult(**trial.scores))


def views() -> Iterator[tuple[str, str, list[str]]]:
    """Each control with other values each time, so that little is answered from memory."""
    from simulation.timing.measuring import SHAPE
    from training.models import Evaluation

    ids, turns = list(Evaluation.objects.order_by("id").values_list("pk", flat=True)), range(_VIEWS)
    aspects = "age gender speaker corpus duration overlap".split()
    yield "corpus", "corpus and threshold", [f"corpus={n % 3}&cer={n}" for n in turns]
    yield "experiments", "baseline and metric", [f"baseline={ids[4 * n]}&metric={'wc'[n % 2]}er" for n in turns]
    yield "errors", "systems", [f"a={ids[100 + n]}&b={ids[150 + n]}" for n in turns]
    yield "errors", "aspect and order", [f"a={ids[1]}&b={ids[2]}&by={aspects[n % 6]}&from={10 * n}" for n in turns]
    yield "timing", "sliders", [f"overlap_rate={0.1 + n / 40}" for n in turns]
    yield "timing", "a study", [f"split={('dev', 'test')[n % 2]}&statistic={SHAPE[n // 2 % 6]}" for n in turns]
    yield "augmentation", "an ablation", ["" for _ in turns]


def timed(site: Site, body: Any) -> tuple[float, Any]:
    started = time.perf_counter()
    answer = site.open(CALLBACK, "POST", body).read()
    return 1000 * (time.perf_counter() - started), json.loads(answer)["response"]


def main() -> None:
    with generated_home(400_000, sys.argv[1] if sys.argv[1:] else None), serving() as site:
        from augmentation.models import Ablation
        from simulation.models import Study
        from training.models import Evaluation

        if not Evaluation.objects.exists():
            add_evaluations()
        if not Ablation.objects.exists():
            add_ablation(list(Evaluation.objects.order_by("id")))
        if not Study.objects.exists():
            add_study()
        for page, control, queries in views():
            times: dict[str, list[float]] = {}
            for number, query in enumerate(queries):
                ms, answer = timed(site, page_request(page, query))
                times.setdefault("the page", []).append(ms)
                for grid in components(answer["view"]["children"], "AgGrid"):
                    body = rows_request(page, name := grid["id"]["table"], query, start=10 * (number % 4))
                    times.setdefault(f"table {name}", []).append(timed(site, body)[0])
            for name, own in times.items():
                p95 = statistics.quantiles(own, n=20, method="inclusive")[-1]
                figures = f"median {statistics.median(own):.0f} ms, p95 {p95:.0f}, worst {max(own):.0f}"
                print(f"{page}, {control}, {name}: {figures}", flush=True)


if __name__ == "__main__":
    main()
