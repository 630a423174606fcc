"""Scores in words, for the terminal and the admin."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from corpus.display import Rows
from voxloom.speech.scoring import METRICS, Step

_MOST_SPEAKERS = 20
_LINE = 110


def metric_name(metric: str) -> str:
    return "ORC-WER" if metric == "orcwer" else metric[:-3] + metric[-3:].upper()


def percent(rate: float | None) -> str:
    return "" if rate is None else f"{rate:.2%}"


def evaluation_rows(reports: Sequence[Mapping[str, Any]]) -> Rows:
    """A row for each model, and for each dataset a column for each metric."""
    scores = {
        (report["model"], report["dataset"], metric): report[metric]
        for report in reports
        for metric in METRICS
        if metric in report
    }
    columns = list(dict.fromkeys(key[1:] for key in scores))
    rows = [("Model", "Size", "RTF", *(f"{dataset} {metric_name(metric)}" for dataset, metric in columns))]
    for model in dict.fromkeys(report["model"] for report in reports):
        own = [report for report in reports if report["model"] == model]
        size, paces = (
            own[0]["parameters"],
            [(r["real_time_factor"], r["hours"] or 1e-9) for r in own if r["real_time_factor"]],
        )
        pace = f"{sum(p * hours for p, hours in paces) / sum(hours for _, hours in paces):.3f}" if paces else ""
        rows.append(
            (model, f"{size / 1e6:,.1f} M" if size else "", pace, *(percent(scores.get((model, *c))) for c in columns))
        )
    return rows


def comparison_lines(report: Mapping[str, Any]) -> Iterator[str]:
    first, second = report["evaluations"]
    where = f"{first['dataset']} ({first['split']}), with the normaliser {first['normaliser']}"
    yield f"A: {first['model']}. B: {second['model']}. {metric_name(report['metric'])} on {where}."
    relative = "" if report["relative"] is None else f" ({report['relative']:+.1%} relative)"
    yield f"From {percent(report['a'])} to {percent(report['b'])}: {points(report['difference'])} points{relative}."
    if report["interval"]:
        yield f"95% interval: {interval(report)} points, over {report['groups']:,} {report['resampled']}."
    if report["spelling_difference"] is not None:
        yield f"Of the difference, {points(report['spelling_difference'])} points are only numerals and spacing."
    yield f"{report['verdict'][0].upper()}{report['verdict'][1:]}."


def comparison_rows(report: Mapping[str, Any]) -> Rows:
    rows = [("By", "", "Cuts", "Length", "A", "B", "B − A", "95% interval")]
    for aspect, kinds in report["by"].items():
        largest = sorted(kinds, key=lambda name: -kinds[name]["length"])[:_MOST_SPEAKERS]
        rows += [
            (
                aspect,
                name[:30],
                f"{row['cuts']:,}",
                f"{row['length']:,}",
                percent(row["a"]),
                percent(row["b"]),
                points(row["difference"]),
                interval(row),
            )
            for name, row in kinds.items()
            if len(kinds) > 1 and name in largest
        ]
    return rows


def against_cells(row: Mapping[str, Any]) -> tuple[str, ...]:
    """An experiment's row: its rate, interval and seeds, and its difference from the control, with a verdict."""
    rates = row["seed_rates"]
    return (
        percent(row["rate"]),
        " to ".join(map(percent, row["rate_interval"] or ())) or "too few",
        f"{len(rates)}: {percent(min(rates))} to {percent(max(rates))}" if rates[1:] else "1",
        points(row["difference"]),
        "" if row["difference"] is None else interval(row),
        row["verdict"].partition(":")[0],
    )


def alignment_lines(steps: Sequence[Step]) -> Iterator[str]:
    """The reference above the hypothesis, and a letter under each error."""
    rows = ["", "", ""]
    for number, (kind, said, heard) in enumerate(steps, 1):
        cells = said or "*", heard or "*", "" if kind == "correct" else kind[0].upper()
        rows = [row + cell.ljust(max(map(len, cells)) + 1) for row, cell in zip(rows, cells, strict=True)]
        if len(rows[0]) > _LINE or number == len(steps):
            yield from (f"{label} {row}".rstrip() for label, row in zip(("REF", "HYP", "   "), rows, strict=True))
            rows = ["", "", ""]


def points(difference: float | None) -> str:
    return "" if difference is None else f"{100 * difference:+.2f}"


def interval(row: Mapping[str, Any]) -> str:
    return " to ".join(map(points, row["interval"])) if row["interval"] else "too few"
