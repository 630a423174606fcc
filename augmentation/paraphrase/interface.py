"""What every language model takes and gives."""

import enum
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol


class Fault(enum.StrEnum):
    """Why a sentence gave no clip."""

    NO_REPLY = "no reply"
    CUT_OFF = "cut off"
    REFUSAL = "refusal"
    PREAMBLE = "preamble"
    NOT_PLAIN = "not one plain sentence"
    TOO_SHORT = "too short"
    TOO_LONG = "too long"
    LANGUAGE = "another language"
    COPY = "a copy"
    DUPLICATE = "a duplicate"
    HELD_OUT = "a dev or test sentence"
    TEXT_RULE = "dropped by a text rule"
    NO_AUDIO = "no audio, or over 30 s"
    MISHEARD = "does not say its text"
    REJECTED = "rejected by a person"


@dataclass(frozen=True, slots=True)
class Brief:
    """A prompt, as a model is given it."""

    instructions: str
    examples: Sequence[tuple[str, str]]
    min_words: int
    max_words: int


@dataclass(frozen=True, slots=True)
class Answer:
    """To one request. The sentences that it leaves out are asked for again."""

    raw: str
    texts: Mapping[str, str]
    """By each sentence's key."""
    tokens_in: int
    tokens_out: int
    fault: Fault = Fault.NO_REPLY
    """Of those that it leaves out."""


class Writer(Protocol):
    @property
    def batch_size(self) -> int: ...

    @property
    def concurrency(self) -> int: ...

    @property
    def tries(self) -> int:
        """How often a sentence is asked for before it is given up."""

    def cost(self, sentences: Mapping[str, str]) -> tuple[int, int]:
        """At most about how many tokens the request has, and the fewest that its answer must be allowed."""

    def reword(self, sentences: Mapping[str, str], *, most_tokens: int | None) -> Answer:
        """`sentences` are by key, which is a digest in hexadecimal."""
