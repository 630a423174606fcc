"""An ablation's conditions. Ratios, pools and LLMs vary one at a time, around the first of each."""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from augmentation.defaults import NO_LLM

type Condition = Literal[
    "untouched", "real", "speed", "specaugment", "tts", "paraphrase", "unfiltered", "paraphrase-specaugment"
]
UNTOUCHED, REAL, METHOD = "untouched", "real", "paraphrase"
LABELS = {
    UNTOUCHED: "untouched model",
    REAL: "real only",
    "speed": "speed perturbation",
    "specaugment": "SpecAugment",
    "tts": "TTS only",
    METHOD: "paraphrase + TTS",
    "unfiltered": "paraphrase + TTS, unfiltered",
    "paraphrase-specaugment": "paraphrase + TTS + SpecAugment",
}


class Data(NamedTuple):
    """Which synthetic speech is added."""

    ratio: float
    pool: str
    llm: str
    is_filtered: bool = True


class Arm(NamedTuple):
    condition: str
    data: Data | None
    varies: str = ""
    """Which of the data's fields differs from the main comparison's."""


def arms(
    wanted: Collection[str], *, ratios: Sequence[float], pools: Sequence[str], llms: Sequence[str]
) -> Iterator[Arm]:
    """The two controls and the method are always there."""
    usual = Data(ratios[0], pools[0], llms[0])
    data = {"tts": usual._replace(llm=NO_LLM), "unfiltered": usual._replace(is_filtered=False)}
    for condition in LABELS:
        if not wanted or condition in {*wanted, UNTOUCHED, REAL, METHOD}:
            yield Arm(condition, usual if condition.startswith(METHOD) else data.get(condition))
    yield from (Arm(METHOD, usual._replace(ratio=ratio), "ratio") for ratio in list(dict.fromkeys(ratios))[1:])
    yield from (Arm(METHOD, usual._replace(pool=pool), "pool") for pool in list(dict.fromkeys(pools))[1:])
    yield from (Arm(METHOD, usual._replace(llm=llm), "llm") for llm in list(dict.fromkeys(llms))[1:])
