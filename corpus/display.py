"""Reports in words, for the terminal and the admin."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from rapidfuzz.distance import Prefix
from rich.console import Console
from rich.table import Table

from corpus.alignment.scores import Reason
from voxloom.jobs.wording import clock, printable, spelled_hours
from voxloom.speech.cuts import SPLITS

HEADINGS = ("Audio kept", "Words kept", "Audio left out", "Words left out")


def report_rows(name: str, report: Mapping[str, Any]) -> Iterator[tuple[str, ...]]:
    """A row for the whole session, then one for each speaker: a name, and a cell for each of `HEADINGS`."""
    for row_name, figures in [(name, report), *((row["speaker"], row) for row in report["speakers"])]:
        yield (
            row_name,
            f"{clock(figures['kept_s'])} of {clock(figures['audio_s'])}",
            f"{figures['kept_words']:,} of {figures['words']:,}",
            _losses(figures["lost_s"], lambda seconds: f"{seconds:,.0f} s"),
            _losses(figures["lost_words"], lambda words: f"{words:,}"),
        )


def _losses(amounts: Mapping[str, float], spelled: Callable[[float], str]) -> str:
    largest_first = sorted(amounts.items(), key=lambda item: -item[1])
    return "; ".join(
        f"{spelled(amount)} {Reason(reason).words}" + ", which stay as they are" * (reason == Reason.CURATED)
        for reason, amount in largest_first
        if amount >= 0.5
    )


type Rows = Sequence[Sequence[str]]
"""The first row holds the headings."""


def split_rows(report: Mapping[str, Any]) -> Rows:
    figures = ((split, report["splits"][split]) for split in SPLITS if split in report["splits"])
    rows = [(split, f"{row['cuts']:,}", spelled_hours(row["hours"]), f"{row['speakers']:,}") for split, row in figures]
    return [("Split", "Cuts", "Hours", "Speakers"), *rows]


def rule_rows(report: Mapping[str, Any]) -> Rows:
    rows = [
        (rule["rule"][:60], _amount(rule["changes"]), _amount(rule["drops"]), _example(rule["changes"], rule["drops"]))
        for rule in report["rules"]
    ]
    return [("Rule", "Changes", "Drops", "For example"), *rows]


def comparison_rows(report: Mapping[str, Any]) -> Rows:
    cuts = [(name.replace("_", " "), _amount(effect), _example(effect)) for name, effect in report["cuts"].items()]
    recipe = [(f"recipe: {name}", "", f"{before} → {after}") for name, (before, after) in report["recipe"].items()]
    return [("", "Cuts", "For example"), *cuts, *recipe]


def show_dataset(report: Mapping[str, Any], console: Console) -> None:
    show_table(console, split_rows(report))
    show_table(console, rule_rows(report))
    console.print(f"Digest: {report['digest']}")
    show_notes(report, console)


def show_table(console: Console, rows: Rows) -> None:
    table = Table(*map(printable, rows[0]), box=None, pad_edge=False)
    for row in rows[1:]:
        table.add_row(*map(printable, row))
    if table.rows:
        console.print(table, soft_wrap=False)


def show_notes(report: Mapping[str, Any], console: Console) -> None:
    for note in report.get("notes", ()):
        console.print(f"Note: {printable(note)}")


def _amount(effect: Mapping[str, Any]) -> str:
    return f"{effect['rows']:,} ({spelled_hours(effect['hours'])} h)" if effect["rows"] else "0"


def _example(*effects: Mapping[str, Any]) -> str:
    """The part of it that differs."""
    for example in (example for effect in effects for example in effect["examples"]):
        before, after = example["before"], example["after"]
        start = max(Prefix.similarity(before, after) - 15, 0)
        return " → ".join("…" * bool(start) + text[start : start + 50] for text in (before, after) if text)
    return ""
