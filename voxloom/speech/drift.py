"""Telling when a model has written in another language than was wanted."""

import functools
from typing import Any

from voxloom.speech.languages import primary_code
from voxloom.speech.recognisers.loading import PARAKEET_LANGUAGES

_FEWEST_LETTERS = 40
_MOST_CHANCE = 0.05


def has_drifted(text: str, *, language: str, among: frozenset[str] | None = PARAKEET_LANGUAGES) -> bool:
    """Whether `text` is long enough to judge, and clearly in another of the languages `among`, or with None, of all."""
    if sum(map(str.isalpha, text)) < _FEWEST_LETTERS:
        return False
    chances = dict(_identifier(among).rank(text))
    return bool(chances.get(primary_code(language), 1) < _MOST_CHANCE * max(chances.values()))


@functools.cache
def _identifier(among: frozenset[str] | None) -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    if among:
        identifier.set_languages(sorted(among))
    return identifier
