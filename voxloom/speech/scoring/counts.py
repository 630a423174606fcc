"""Substitutions, deletions and insertions between one reference and one hypothesis."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple

from msgspec import Struct
from rapidfuzz.distance import Levenshtein

type Tokens = Sequence[str]
type Tokenise = Callable[[str], Tokens]


class Counts(Struct, frozen=True, gc=False, array_like=True):
    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0
    length: int = 0
    """Of the reference."""

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def rate(self) -> float | None:
        """An empty reference has insertions, and no rate."""
        return self.errors / self.length if self.length else None

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.substitutions + other.substitutions,
            self.deletions + other.deletions,
            self.insertions + other.insertions,
            self.length + other.length,
        )

    def report(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("errors", "length", "rate", *self.__struct_fields__[:3])}


class Step(NamedTuple):
    kind: Literal["correct", "substitution", "deletion", "insertion"]
    reference: str
    hypothesis: str

    @classmethod
    def between(cls, reference: str, hypothesis: str) -> "Step":
        if not (reference and hypothesis):
            return cls("deletion" if reference else "insertion", reference, hypothesis)
        return cls("correct" if reference == hypothesis else "substitution", reference, hypothesis)


def words(text: str) -> Tokens:
    return text.split()


def characters(text: str) -> Tokens:
    """With one space between words."""
    return " ".join(text.split())


def letters(text: str) -> Tokens:
    """Characters, with no spaces."""
    return "".join(text.split())


def total(counts: Iterable[Counts]) -> Counts:
    return sum(counts, Counts())


def count_errors(reference: Tokens, hypothesis: Tokens) -> Counts:
    steps = Levenshtein.editops(reference, hypothesis).as_list()
    substitutions = [step[0] for step in steps].count("replace")
    deletions = (len(steps) - substitutions + len(reference) - len(hypothesis)) // 2
    return Counts(substitutions, deletions, len(steps) - substitutions - deletions, len(reference))


def word_errors(reference: str, hypothesis: str) -> Counts:
    return count_errors(reference.split(), hypothesis.split())


def character_errors(reference: str, hypothesis: str, *, spaces: bool = True) -> Counts:
    return count_errors(*map(characters if spaces else letters, (reference, hypothesis)))


def align(reference: Tokens, hypothesis: Tokens) -> list[Step]:
    """
    >>> [step.kind for step in align("a b c".split(), "a x".split())]
    ['correct', 'substitution', 'deletion']
    """
    steps: list[Step] = []
    for block in Levenshtein.opcodes(reference, hypothesis):
        said, heard = reference[block.src_start : block.src_end], hypothesis[block.dest_start : block.dest_end]
        steps += map(Step.between, said or [""] * len(heard), heard or [""] * len(said))
    return steps
