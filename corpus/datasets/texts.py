"""Applying a recipe's text rules to cuts, and keeping count of what each does."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from voxloom.speech.cuts import Cut, one_line
from voxloom.speech.rules import Rule, parse_rule
from voxloom.speech.spans import to_hours

_EXAMPLES = 3


@dataclass(slots=True)
class Effect:
    rows: int = 0
    samples: int = 0
    examples: list[dict[str, str]] = field(default_factory=list)

    def add(self, samples: int, before: str, after: str) -> None:
        self.rows, self.samples = self.rows + 1, self.samples + samples
        if len(self.examples) < _EXAMPLES:
            self.examples.append({"before": before, "after": after})

    def report(self) -> dict[str, Any]:
        return {"rows": self.rows, "hours": to_hours(self.samples), "examples": self.examples}


class TextRules:
    def __init__(self, spelled: Sequence[str]) -> None:
        self._spelled = spelled
        self._steps: list[tuple[Rule, Effect, Effect]] = [(parse_rule(rule), Effect(), Effect()) for rule in spelled]
        self.refused = 0
        """Texts that a rule would not have. One that was only emptied, such as `[noise]`, is still a true label."""

    def apply(self, cuts: Iterable[Cut]) -> Iterator[Cut]:
        if not self._steps:
            yield from cuts
            return
        for cut in cuts:
            supervisions = []
            for part in cut.supervisions:
                if (text := self.rewrite(part.text, cut.language, part.span.length)) is None:
                    break
                source = part.text if part.source_text is None else part.source_text
                supervisions.append(part if text == part.text else replace(part, text=text, source_text=source))
            else:
                yield replace(cut, supervisions=tuple(supervisions))

    def report(self) -> list[dict[str, Any]]:
        return [
            {"rule": rule, "changes": changes.report(), "drops": drops.report()}
            for rule, (_, changes, drops) in zip(self._spelled, self._steps, strict=True)
        ]

    def rewrite(self, text: str, language: str, samples: int = 0) -> str | None:
        text = one_line(text)
        for rule, changes, drops in self._steps:
            if (after := rule(text, language)) is None:
                drops.add(samples, text, "")
                self.refused += 1
                return None
            if after != text and (after := one_line(after.replace("\0", ""))) != text:
                (changes if after else drops).add(samples, text, after)
                text = after
        return text
