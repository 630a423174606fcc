"""Telling when Parakeet, which cannot be given a language, has written in another."""

import functools
from typing import Any

from voxloom.speech.languages import primary_code
from voxloom.speech.recognisers.loading import PARAKEET_LANGUAGES

_FEWEST_LETTERS = 40
_MOST_CHANCE = 0.05


def has_drifted(text: str, *, language: str) -> bool:
    """Whether `text` is long enough to judge, and clearly not in `language`."""
    if sum(map(str.isalpha, text)) < _FEWEST_LETTERS:
        return False
    chances = dict(_identifier().rank(text))
    return bool(chances.get(primary_code(language), 1) < _MOST_CHANCE * max(chances.values()))


@functools.cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(sorted(PARAKEET_LANGUAGES))
    return identifier
