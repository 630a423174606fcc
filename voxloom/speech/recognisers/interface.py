"""What every recogniser takes and gives."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from voxloom.speech.errors import VoxloomError
from voxloom.speech.spans import Span, to_samples, to_seconds

if TYPE_CHECKING:
    from voxloom.speech.samples import Audio

type Device = Literal["auto", "cpu", "cuda"]
type Precision = Literal["auto", "int8", "bfloat16", "float16", "float32"]


class Word(NamedTuple):
    text: str
    span: Span | None
    """Its place in the clip, if the recogniser knows."""


class Recogniser(Protocol):
    @property
    def batch_size(self) -> int:
        """How many clips to give `recognise` at once. `transcribe` takes any number."""

    @property
    def takes_language(self) -> bool:
        """False if it cannot be told the language, and so may write in another."""

    @property
    def pads(self) -> bool:
        """Whether a short clip costs it as much as one of 30 s."""

    @property
    def parameters(self) -> int | None:
        """How many weights it has, if that is known."""

    def transcribe(self, clips: Sequence["Audio"]) -> list[str]:
        """The text of each clip, with any `<sc>`. Without word times, this is quicker."""

    def recognise(self, clips: Sequence["Audio"]) -> list[list[Word]]:
        """The words of each clip. A clip lasts at most 30 s."""


@dataclass(frozen=True, slots=True)
class Hardware:
    device: Device = "auto"
    precision: Precision = "auto"

    def chosen_device(self, *, has_gpu: bool) -> str:
        if self.device == "cuda" and not has_gpu:
            raise VoxloomError("no CUDA GPU was found; use --device cpu")
        return "cuda" if has_gpu and self.device != "cpu" else "cpu"


def most_tokens(clips: Sequence["Audio"]) -> int:
    """Where to end a Whisper decoder that repeats itself. It is enough for scripts that are spelt a byte at a time."""
    return 16 + round(40 * to_seconds(max(map(len, clips))))


def usual_length(word: str) -> int:
    """About how many samples it takes to say `word` slowly. A character of a syllabic script has more bytes."""
    return to_samples(0.1 + 0.07 * len(word.encode()) + 0.25 * sum(map(str.isdigit, word)))


def join_pieces(pieces: Iterable[tuple[str, float, float]], *, length: int) -> list[Word]:
    """Join (text, start, end) pieces, in seconds, into words. A leading space starts a word.

    Punctuation keeps no time of its own, because models give it the pause that follows.
    """
    words: list[Word] = []
    text, span = "", None
    for piece, start, end in pieces:
        if piece[:1].isspace() and span:
            words.append(Word(text.strip(), span))
            text, span = "", None
        text += piece
        if any(map(str.isalnum, piece)):
            first = span.start if span else min(to_samples(start), length)
            span = Span(first, max(first, min(to_samples(end), length)))
    return [*words, Word(text.strip(), span)] if span else words
