"""A build's report in words, for the terminal and the admin."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from corpus.alignment.scores import Reason
from voxloom.jobs.wording import clock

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
    return "; ".join(f"{spelled(amount)} {Reason(reason).words}" for reason, amount in largest_first if amount >= 0.5)
