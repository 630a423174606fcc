"""Timing, simulations and studies in words, for the terminal and the admin."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from corpus.display import Rows
from simulation.models import Trial
from training.display import against_cells, metric_name

STATISTICS = {
    "recordings": ("Recordings", ","),
    "hours": ("Hours", ",.2f"),
    "speaker_changes": ("Changes of speaker", ","),
    "overlap_rate": ("Overlap rate", ".3f"),
    "mean_gap_s": ("Mean gap, s", ".3f"),
    "mean_overlap_s": ("Mean overlap, s", ".3f"),
    "overlap_tail": ("Share of δ below −1 s", ".3f"),
    "gap_tail": ("Share of δ above 1 s", ".3f"),
    "deviation_s": ("Standard deviation of δ, s", ".3f"),
    "divergence": ("KL from the base", ".3f"),
    "overlapped_share": ("Overlapped share of speech", ".3f"),
    "contained_per_minute": ("Contained turns a minute", ".2f"),
    "changes_per_minute": ("Changes a minute", ".2f"),
}
_TARGETS = "overlap_rate", "mean_gap_s", "mean_overlap_s"
_SCORES = [(split, metric) for split in ("dev", "test") for metric in ("scwer", "sccer")]
_SCORE_NAMES = [f"{split.capitalize()} {metric_name(metric)}" for split, metric in _SCORES]
TRIAL_FIGURES = {
    **{key: (STATISTICS[key][0], ".2f") for key in _TARGETS},
    **{" ".join(score): (words, ".2%") for score, words in zip(_SCORES, _SCORE_NAMES, strict=True)},
}
"""The heading and the format of each figure in a table of trials."""


def statistics_rows(columns: Mapping[str, Mapping[str, Any] | None]) -> Rows:
    shown = {name: own for name, own in columns.items() if own}
    rows = [
        (words, *(_cell(own.get(key), form) for own in shown.values())) for key, (words, form) in STATISTICS.items()
    ]
    return [("", *shown), *(row for row in rows if any(row[1:]))]


def profile_tables(figures: Mapping[str, Any]) -> list[Rows]:
    corpora = [
        (c["name"], f"{c['weight']:.3f}", numbers(c["theta"]), f"{c['divergence']:.4f}") for c in figures["corpora"]
    ]
    names = [*(STATISTICS[key][0] for key in _TARGETS), "θ₁", "θ₂", "θ₃", "θ₄"]
    box = zip(names, [*figures["statistics_box"], *figures["theta_box"]], strict=True)
    return [
        [("Corpus", "Weight", "θ", "KL left"), *corpora],
        [("Search box", "From", "To"), *((name, f"{low:.2f}", f"{high:.2f}") for name, (low, high) in box)],
    ]


def simulation_rows(report: Mapping[str, Any]) -> Rows:
    return statistics_rows(
        {"Asked": report["asked"], "Drawn": report["drawn"], "Placed": report["measured"], **report["corpora"]}
    )


def numbers(values: Sequence[float] | None) -> str:
    return ", ".join(f"{value:z.2f}" for value in values or ())


def study_lines(report: Mapping[str, Any]) -> Iterator[str]:
    if winner := next((trial for trial in report["trials"] if trial["number"] == report["winner"]), None):
        best = "best so far" if report["to_come"] else "winner"
        yield f"The {best} on dev is trial {winner['number']}: θ = {numbers(winner['theta'])}."
    if report["best_model"]:
        yield f"Its weights are kept, as {report['best_model']}."
    if report.get("has_lost_consent"):
        yield "A speaker's consent changed midway, so its trials were scored on different cuts; begin a new study."
    if report["to_come"]:
        yield f"Trials still to come: {report['to_come']}."
    yield from (f"Trial {trial['number']} failed: {trial['error']}" for trial in report["trials"] if trial["error"])


def study_tables(report: Mapping[str, Any]) -> list[Rows]:
    controls = [
        (f"{_kind(row['kind']).removesuffix(' again')} ({row['split']})", *against_cells(row))
        for row in report["controls"]
    ]
    return [
        _trial_rows(report),
        [("Against the base", "scWER", "95% interval", "Seeds", "Difference", "95% interval", "Verdict"), *controls],
        *(_analysis_tables(report["analysis"]) if report["analysis"] else ()),
    ]


def trial_figures(trial: Mapping[str, Any]) -> dict[str, Any]:
    """Its timing as it was placed, or until then as it was asked for, and its scores."""
    timing = {} if trial["kind"] == Trial.Kind.UNSIMULATED else trial["statistics"] or trial["targets"]
    return timing | {f"{split} {name}": rate for split, own in trial["scores"].items() for name, rate in own.items()}


def _trial_rows(report: Mapping[str, Any]) -> Rows:
    volumes, front = dict(report["analysis"].get("hypervolume", ())), report["analysis"].get("pareto", ())
    rows = [("Trial", "Kind", *(words for words, _ in TRIAL_FIGURES.values()), "Hypervolume", "", "Nearest corpus")]
    for trial in report["trials"]:
        found = trial_figures(trial)
        nearest = min(found.get("distances", {}).items(), key=lambda item: item[1], default=None)
        rows.append(
            (
                *(str(trial["number"]), _kind(trial["kind"])),
                *(_cell(found.get(key), form) for key, (_, form) in TRIAL_FIGURES.items()),
                _cell(volumes.get(trial["number"]), ".5f"),
                "Pareto" if trial["number"] in front else trial["state"].replace("done", ""),
                "{}, {:.2f} s".format(*nearest) if nearest else "",
            )
        )
    return rows


def _analysis_tables(analysis: Mapping[str, Any]) -> Iterator[Rows]:
    yield [
        ("Median (best)", "Trials", *_SCORE_NAMES),
        *(
            (
                _kind(kind),
                str(own["trials"]),
                *("{median:.2%} ({best:.2%})".format_map(own[s][m]) if s in own else "" for s, m in _SCORES),
            )
            for kind, own in analysis["by_kind"].items()
        ),
    ]
    splits, pca = analysis["correlations"], analysis["pca"] or {"explained": [], "loadings": []}
    components = [f"PC{number} ({share:.0%})" for number, share in enumerate(pca["explained"], 1)]
    yield [
        ("Statistic", *(f"r with {split} scWER (95% interval)" for split in splits), *components),
        *(
            (
                STATISTICS.get(name, [name])[0],
                *(correlation_words(own[name]) for own in splits.values()),
                *(_cell(axis.get(name), "+.2f") for axis in pca["loadings"]),
            )
            for name in sorted(splits["dev"], key=[*STATISTICS, *splits["dev"]].index)
        ),
    ]
    yield [
        ("R² of scWER", "Fitted", "Each left out"),
        *(
            (
                f"{split}, by {by.replace('theta', 'θ')}",
                *(_cell(own[key], ".2f") or "too few trials" for key in ("fitted", "left_out")),
            )
            for split, fits in analysis["r_squared"].items()
            for by, own in fits.items()
        ),
    ]


def correlation_words(found: Mapping[str, Any]) -> str:
    return _cell(found["r"], "+.2f") + (" ({:+.2f} to {:+.2f})".format(*found["interval"]) if found["interval"] else "")


def _kind(kind: str) -> str:
    return str(Trial.Kind(kind).label)


def _cell(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)
