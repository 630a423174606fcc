"""Every system on one test set, beside a baseline."""

import functools
from collections.abc import Callable, Sequence

from django.db.models import Q, TextField
from django.db.models.functions import Cast, Mod
from django.urls import reverse

from corpus.models import Dataset
from dashboard import plots
from dashboard.choosing import DIFFERENCE_COLUMNS, choose_set, difference_cells, length_words
from dashboard.parts import COUNT, HOURS, RATE, Column, Figure, Heading, Note, Plot, Row, Table, View
from training.display import metric_name
from training.models import TrainedModel
from training.services.standings import Entrant, against, differing_settings, entrants
from voxloom.jobs.colours import COLOURS
from voxloom.speech.cuts import DEV

_SHOWN_METRICS = "wer", "cer", "cpwer", "cpcer"
_CURVES, _MOST_POINTS, _BEST = 4, 300, 10


def fill(view: View) -> None:
    if chosen := choose_set(view):
        _standings(view, chosen[0], entrants(chosen[1]), chosen[2])
    if models := {
        model.pk: model
        for model in TrainedModel.objects.select_related("dataset", "run").defer("run__log", "run__result")
    }:
        view.add(Heading("Training curves"))
        shown = [models[pk] for pk in view.choose_some("curves", "Models", models, list(models)[:_CURVES])]
        is_live = any(model.report is None and not model.run.is_finished for model in shown)
        view.add(
            Figure("loss", "Loss", functools.partial(_curves, shown, shown, "loss", "training loss"), is_live=is_live)
        )
        groups: dict[tuple[int, str], list[TrainedModel]] = {}
        for model in shown:
            if DEV in model.dataset.report["splits"]:
                groups.setdefault((_dev_mark(model.dataset), model.recipe["metric"]), []).append(model)
        for number, ((_, metric), own) in enumerate(groups.items()):
            curves = functools.partial(_curves, own, shown, "dev_error", f"dev {metric_name(metric)} (%)")
            view.add(Figure(f"dev-{number}", f"Error on the dev split of {own[0].dataset}", curves, is_live=is_live))


def _standings(view: View, key: str, some: Sequence[Entrant], metric: str) -> None:
    by_id, name = {one.evaluations[0].pk: one for one in some}, metric_name(metric)
    baseline = by_id[view.choose("baseline", "Baseline", {pk: one.name for pk, one in by_id.items()})]
    ranked = sorted(some, key=lambda one: (one is not baseline, one.rate(metric)))
    metrics = [own for own in dict.fromkeys([metric, *_SHOWN_METRICS]) if own in baseline.report]
    settings, report = differing_settings(some), baseline.report

    def rows() -> list[Row]:
        return [
            {"entrant": one, "system": one.name, "seeds": len(one.evaluations), "hours": one.hours}
            | {own: one.rate(own) for own in metrics}
            | {
                "errors": sum((row.report or {})["counts"][metric]["errors"] for row in one.evaluations)
                / len(one.evaluations)
            }
            | {f"setting {own}": str(one.settings[own]) for own in settings if one.settings.get(own) is not None}
            for one in ranked
        ]

    def finish(row: Row) -> Row:
        query = {"set": key, "metric": metric, "a": baseline.evaluations[0].pk, "b": row["entrant"].evaluations[0].pk}
        figures = against(baseline.evaluations, row["entrant"].evaluations, metric)
        return row | difference_cells(figures) | {"link": reverse("dashboard", args=["errors"], query=query)}

    columns = [
        Column("system", "System"),
        Column("seeds", "Seeds", COUNT),
        *(Column(own, metric_name(own), RATE) for own in metrics),
    ]
    columns += [
        Column("errors", f"{name} errors", ",.0f"),
        *DIFFERENCE_COLUMNS,
        Column("hours", "Hours trained on", HOURS),
    ]
    columns += [Column(f"setting {own}", own.replace("_", " ").capitalize()) for own in settings]
    units = length_words(report["counts"][metric]["length"], metric)
    view.add(
        Note(
            f"{report['cuts']:,} cuts, {report['hours']:.2f} hours, {units}. "
            "Seeds of one recipe are one row. Click a row for its errors."
        ),
        Table("comparison", f"Each system against {baseline.name}", columns, rows, finish, has_latex=True),
        Figure(
            "differences",
            f"The best systems' {name} less the baseline's",
            lambda: _differences(baseline, ranked[1 : _BEST + 1], metric),
            is_wide=True,
        ),
        Figure(
            "size",
            f"{name} against model size",
            lambda: _scatter(some, metric, "parameters", lambda one: one.report["parameters"]),
        ),
        Figure(
            "hours",
            f"{name} against training data",
            lambda: _scatter(some, metric, "hours in the train split", lambda one: one.hours),
        ),
    )


def _differences(baseline: Entrant, others: Sequence[Entrant], metric: str) -> Plot:
    found = [against(baseline.evaluations, one.evaluations, metric) for one in others]
    values = [100 * (own["difference"] or 0) for own in found]
    spans = [[100 * end for end in own["interval"] or ()] for own in found]
    notes = [
        f"{one.name}: {own['verdict']}, over {own['groups']:,} {own['resampled']}"
        for one, own in zip(others, found, strict=True)
    ]
    trace = plots.points("", values, range(len(values)), notes, error_x=plots.whiskers(values, spans))
    axis = plots.labelled([one.name for one in others], longest=48) | {"range": [len(others) - 0.4, -0.6]}
    across = "difference in points, with its 95% interval; to the left is better"
    return plots.plot([trace], across, "", xaxis={"rangemode": "tozero"}, yaxis=axis, height=110 + 26 * len(values))


def _scatter(some: Sequence[Entrant], metric: str, across: str, size: Callable[[Entrant], float | None]) -> Plot:
    known = [one for one in some if size(one)]
    trace = plots.points(
        "", list(map(size, known)), [plots.percent(one.rate(metric)) for one in known], (one.name for one in known)
    )
    return plots.plot([trace], across, f"{metric_name(metric)} (%)", xaxis={"rangemode": "tozero"})


def _curves(models: Sequence[TrainedModel], among: Sequence[TrainedModel], field: str, upwards: str) -> Plot:
    traces, scale = [], 1 if field == "loss" else 100
    for model in models:
        points = model.points.filter(**{f"{field}__isnull": False})
        every = 1 + points.count() // _MOST_POINTS
        found = list(
            points.alias(place=Mod("step", every))
            .filter(Q(place=0) if field == "loss" else Q())
            .values_list("step", field)
        )
        colour = {"color": COLOURS[among.index(model) % len(COLOURS)]}
        mode = "lines" if field == "loss" else "lines+markers"
        traces.append(
            plots.points(
                model.name, [step for step, _ in found], [scale * value for _, value in found], (), mode, line=colour
            )
        )
    return plots.plot(traces, "step", upwards, height=340, showlegend=True, uirevision=True)


@functools.lru_cache(maxsize=256)
def _dev_mark(dataset: Dataset) -> int:
    """Two datasets may share a dev split, and only then do their curves share an axis."""
    return hash(frozenset(dataset.cuts.filter(split=DEV).values_list("name", Cast("supervisions", TextField()))))
