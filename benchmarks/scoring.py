"""Scoring beside MeetEval and jiwer, in one process, on generated text with about 15% errors."""

import random
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

import jiwer
import meeteval

from benchmarks.measuring import hardware
from voxloom.speech.scoring import Said, Scorer, word_errors

_CHANCE = random.Random(0)
_WORDS = [f"w{number}" for number in range(5000)]
_WEIGHTS = [1 / rank for rank in range(1, 5001)]


def conversation(speakers: int, turns: int, words: int) -> tuple[list[Said], list[Said]]:
    """The hypothesis names its speakers differently, and gives a turn in twenty to the wrong one."""
    reference, hypothesis = [], []
    for turn in range(turns):
        who, said = turn % speakers, _CHANCE.choices(_WORDS, _WEIGHTS, k=_CHANCE.randint(1, 2 * words))
        heard = [new for word in said for new in _CHANCE.choices([[word], ["x"], [], [word, "y"]], [85, 9, 3, 3])[0]]
        reference.append(Said(" ".join(said), f"r{who}", turn, turn + 1))
        hypothesis.append(Said(" ".join(heard), f"h{(who + 1 + (_CHANCE.random() < 0.05)) % speakers}", turn, turn + 1))
    return reference, hypothesis


def race(title: str, ours: Callable[[], int], theirs: Callable[[], int]) -> None:
    """The best of three, after a run that loads what each needs."""
    if ours() != theirs():
        sys.exit(f"{title}: the counts differ")
    mine, other = (min(_seconds(work) for _ in range(3)) for work in (ours, theirs))
    print(f"{title}: {1000 * mine:.0f} ms against {1000 * other:.0f} ms, {other / mine:.1f}x", flush=True)


def race_cpwer(title: str, cuts: Sequence[tuple[list[Said], list[Said]]]) -> None:
    names = "words", "speaker", "start_time", "end_time"
    sides = [
        [meeteval.io.SegLST([dict(zip(names, part, strict=True)) for part in side]) for side in cut] for cut in cuts
    ]
    scorer = Scorer()
    race(
        f"cpWER beside MeetEval, {title}",
        lambda: sum(scorer.score("cpwer", *cut).counts.errors for cut in cuts),
        lambda: sum(meeteval.wer.cp_word_error_rate(*cut).errors for cut in sides),
    )


def race_wer(title: str, cuts: Sequence[tuple[list[Said], list[Said]]]) -> None:
    references, hypotheses = ([" ".join(part.text for part in cut[side]) for cut in cuts] for side in (0, 1))

    def theirs() -> int:
        found: Any = jiwer.process_words(references, hypotheses)
        return int(found.substitutions + found.deletions + found.insertions)

    race(f"WER beside jiwer, {title}", lambda: sum(c.errors for c in map(word_errors, references, hypotheses)), theirs)


def _seconds(work: Callable[[], int]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def main() -> None:
    print(hardware())
    inputs = {
        "2,000 two-speaker cuts of six turns": [conversation(2, 6, 10) for _ in range(2000)],
        "five four-speaker meetings of 10,000 words": [conversation(4, 800, 12) for _ in range(5)],
    }
    for title, cuts in inputs.items():
        race_cpwer(title, cuts)
        race_wer(title, cuts)


if __name__ == "__main__":
    main()
