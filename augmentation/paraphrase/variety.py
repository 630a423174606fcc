"""The words that a model leans on."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from voxloom.speech.scoring import normaliser_named

_FEWEST, _LEAST_SHARE, _TIMES, _SHOWN = 4, 0.02, 3, 20


def overused_words(paraphrases: Sequence[str], real: Sequence[str], language: str) -> dict[str, Any]:
    """Those in at least three times as large a share of the paraphrases as of the real sentences."""
    written, usual = _words(paraphrases, language), Counter(word for own in _words(real, language) for word in own)
    counts = Counter(word for own in written for word in own)
    words = [
        {"word": word, "sentences": count, "share": count / len(written), "real_share": usual[word] / len(real)}
        for word, count in sorted(counts.items(), key=lambda item: (-item[1], item[0]))
        if count >= max(_FEWEST, _LEAST_SHARE * len(written))
        and count / len(written) >= _TIMES * (usual[word] + 1) / (len(real) + 1)
    ]
    overused = {row["word"] for row in words}
    return {"words": words[:_SHOWN], "share": sum(bool(own & overused) for own in written) / max(len(written), 1)}


def _words(texts: Iterable[str], language: str) -> list[set[str]]:
    normalise = normaliser_named("basic")
    return [set(normalise(text, language).split()) for text in texts]
