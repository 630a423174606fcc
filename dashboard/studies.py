"""A study's stored analysis, and its trials as they go."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from django.urls import reverse

from dashboard import plots
from dashboard.choosing import DIFFERENCE_COLUMNS, difference_cells
from dashboard.parts import COUNT, RATE, Column, Figure, Note, Plot, Row, Table, View
from simulation import display
from simulation.models import Study, Trial
from simulation.timing.measuring import SHAPE
from voxloom.jobs.colours import COLOURS
from voxloom.speech.cuts import DEV

type Report = Mapping[str, Any]

_SEARCHED = {"lhs": "Latin hypercube", "bo": "Bayesian optimisation"}
_TRIAL_COLUMNS = (
    *(Column("number", "Trial", COUNT), Column("kind", "Kind"), Column("state", "State")),
    *(Column(key, *shown) for key, shown in display.TRIAL_FIGURES.items()),
)


def add_study(view: View) -> None:
    if not (
        studies := {
            row.pk: row for row in Study.objects.select_related("run").defer("report", "run__log", "run__result")
        }
    ):
        view.add(
            Note(
                "There is no study yet. To search for the best timing:",
                "voxloom study NAME --dataset UTTERANCES --dev CONVERSATIONS --model MODEL",
            )
        )
        return
    report = (study := studies[view.choose("study", "Study", studies)]).report
    is_live = not study.run.is_finished or study.trials.filter(state=Trial.State.PENDING).exists()
    trials = Table("trials", "Trials", _TRIAL_COLUMNS, lambda: _trial_rows(study), is_live=is_live)
    if not (analysis := report.get("analysis")):
        view.add(trials)
        return
    split = view.choose("split", "Split", {own: own for own in analysis["correlations"]})
    statistic = view.choose(
        "statistic", "Statistic", {name: display.STATISTICS[name][0] for name in (*SHAPE, "divergence")}
    )
    scored = [trial for trial in report["trials"] if trial["kind"] in _SEARCHED and trial["state"] == Trial.State.DONE]
    controls = [
        row
        | {"kind": Trial.Kind(row["kind"]).label.removesuffix(" again"), "seeds": len(row["seed_rates"])}
        | difference_cells(row)
        for row in report["controls"]
    ]
    columns = (
        Column("kind", "Control"),
        Column("split", "Split"),
        Column("rate", "scWER", RATE),
        Column("seeds", "Seeds", COUNT),
    )
    words, upwards = display.STATISTICS[statistic][0], f"{split} scWER (%)"
    found = display.correlation_words(analysis["correlations"][split][statistic]) or "not known"

    def rate(trial: Row) -> float:
        return float(100 * trial["scores"][split]["scwer"])

    view.add(
        Note(" ".join(display.study_lines(report))),
        trials,
        Table(
            "controls", "Against the untilted base", [*columns, *DIFFERENCE_COLUMNS], lambda: controls, has_latex=True
        ),
        Figure("pareto", "Pareto front on dev", lambda: _pareto(scored, analysis["pareto"])),
        Figure("hypervolume", "Hypervolume by trial", lambda: _hypervolume(analysis["hypervolume"])),
        Figure(
            "phases",
            "The hypercube against the optimised trials",
            lambda: plots.plot(_by_kind(scored, lambda t: t["number"], rate), "trial", upwards),
        ),
        Figure(
            "statistic",
            f"{words}: r = {found}",
            lambda: plots.plot(_by_kind(scored, lambda t: t["statistics"][statistic], rate), words, upwards),
        ),
        Figure(
            "r-squared",
            f"R² of {split} scWER, over {len(scored)} trials",
            lambda: _r_squared(analysis["r_squared"][split]),
        ),
        Figure(
            "pca", "Principal components of the statistics", lambda: _components(analysis["pca"], scored, rate, upwards)
        ),
        *(
            Figure(
                f"surrogate-{n}",
                f"The model's view through the winner: {_axis(own).lower()}",
                functools.partial(_belief, own),
            )
            for n, own in enumerate(report["surrogate"])
        ),
    )


def _trial_rows(study: Study) -> list[Row]:
    """Those that are not done are first."""
    steps = study.run.children.running().filter(kind="trial")
    doing = {
        options["number"]: f"{stage} ({share:.0%})"
        for options, stage, share in steps.values_list("options", "stage", "progress")
    }
    rows = study.trials.values("id", "number", "kind", "state", "error", "targets", "statistics", "scores")
    trials = sorted(rows, key=lambda trial: trial["state"] != Trial.State.PENDING)
    if trials and not study.run.queue and not study.run.is_finished and trials[0]["state"] == Trial.State.PENDING:
        doing = {trials[0]["number"]: f"{study.run.stage} ({study.run.progress:.0%})"}
    return [
        {
            "number": trial["number"],
            "kind": Trial.Kind(trial["kind"]).label,
            "state": doing.get(trial["number"]) or trial["error"] or trial["state"],
            "link": reverse("admin:simulation_trial_change", args=[trial["id"]]),
            **display.trial_figures(trial),
        }
        for trial in trials
    ]


def _by_kind(trials: Sequence[Row], x: Callable[[Row], Any], y: Callable[[Row], Any]) -> list[plots.Trace]:
    return [
        plots.points(
            words,
            list(map(x, own)),
            list(map(y, own)),
            (f"trial {t['number']}" for t in own),
            marker={"size": 9, "symbol": symbol},
        )
        for (kind, words), symbol in zip(_SEARCHED.items(), ("circle", "diamond"), strict=True)
        for own in [[trial for trial in trials if trial["kind"] == kind]]
    ]


def _pareto(trials: Sequence[Row], numbers: Sequence[int]) -> Plot:
    x, y = (lambda trial, name=name: 100 * trial["scores"][DEV][name] for name in ("scwer", "sccer"))
    front = sorted((trial for trial in trials if trial["number"] in numbers), key=x)
    ring = {"size": 16, "symbol": "circle-open"}
    line = plots.points(
        "the front", list(map(x, front)), list(map(y, front)), (), "lines+markers", line={"shape": "hv"}, marker=ring
    )
    return plots.plot([*_by_kind(trials, x, y), line], "dev scWER (%)", "dev scCER (%)")


def _hypervolume(volumes: Sequence[Sequence[float]]) -> Plot:
    trace = plots.points(
        "",
        [number for number, _ in volumes],
        [1e4 * area for _, area in volumes],
        (),
        "lines+markers",
        line={"shape": "hv"},
    )
    return plots.plot([trace], "trial", "hypervolume (points²)")


def _r_squared(fits: Report) -> Plot:
    labels, traces = ["by the statistics", "by θ"], []
    for key, name in (("fitted", "fitted"), ("left_out", "each trial left out")):
        values = [fits[by][key] for by in ("statistics", "theta")]
        texts = ["too few" if value is None else f"{value:.2f}" for value in values]
        places = ["auto" if value else "outside" for value in values]
        traces.append(
            plots.bars(
                labels, [max(value or 0, -1) for value in values], texts, name=name, text=texts, textposition=places
            )
        )
    return plots.plot(traces, "", "R² (drawn no lower than −1)", xaxis=plots.labelled(labels), yaxis={"range": [-1, 1]})


def _components(pca: Report | None, trials: Sequence[Row], rate: Callable[[Row], float], upwards: str) -> Plot:
    if not pca:
        return plots.plot([], "", "")
    shades = {
        "size": 11,
        "color": list(map(rate, trials)),
        "colorscale": "Cividis",
        "line": {"color": "#888", "width": 1},
        "colorbar": {"title": {"text": upwards, "side": "right"}, "thickness": 10},
    }
    x, y = zip(*pca["points"], strict=True)
    trace = plots.points("", x, y, (f"trial {trial['number']}" for trial in trials), marker=shades)
    names = [
        f"PC{n} ({share:.0%}), most {display.STATISTICS[max(axis, key=lambda name: abs(axis[name]))][0].lower()}"
        for n, (share, axis) in enumerate(zip(pca["explained"], pca["loadings"], strict=True), 1)
    ]
    return plots.plot([trace], names[0], names[1].partition(",")[0])


def _axis(view: Report) -> str:
    return str(display.STATISTICS.get(view["axis"], [view["axis"]])[0])


def _belief(view: Report) -> Plot:
    pairs = list(zip(view["errors"], view["deviations"], strict=True))
    low, mean, high = ([100 * (error + times * deviation) for error, deviation in pairs] for times in (-2, 0, 2))
    edge = {"line": {"width": 0}, "hoverinfo": "skip"}
    traces = [
        plots.points("", view["values"], low, (), "lines", **edge),
        plots.points(
            "± 2 standard deviations",
            view["values"],
            high,
            (),
            "lines",
            fill="tonexty",
            fillcolor="rgba(0, 114, 178, 0.2)",
            **edge,
        ),
        plots.points("expected", view["values"], mean, (), "lines", line={"color": COLOURS[0]}),
    ]
    return plots.plot(traces, _axis(view), "dev scWER (%)")
