"""What exports and the API's manifests share: pseudonyms, and the text corpus."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.utils.crypto import salted_hmac

from corpus.formats.pseudonyms import Pseudonyms
from corpus.formats.turns import COLUMNS
from corpus.models import Corpus, Speaker, Turn
from corpus.models.corpora import NOT_FOR_TRAINING


def pseudonyms() -> Pseudonyms:
    return Pseudonyms(salted_hmac("pseudonyms", "", str(settings.SECRET_KEY), algorithm="sha256").digest())


def turn_records(corpus: Corpus, *, pseudonymise: bool) -> tuple[int, Iterator[dict[str, Any]]]:
    """How many turns may be published, and those turns."""
    turns = Turn.objects.filter(session__corpus=corpus).exclude(speaker__in=Speaker.objects.filter(NOT_FOR_TRAINING))
    fields = "session__name", "session__title", "session__date", "order", "speaker__name", "role", "text"
    names = pseudonyms() if pseudonymise else None

    def records() -> Iterator[dict[str, Any]]:
        for speaker, *values in turns.values_list("speaker", *fields).iterator(1000):
            record = dict(zip(COLUMNS, [*values, corpus.language], strict=True))
            yield record | {"speaker": names.of("speaker", speaker)} if names and speaker else record

    return turns.count(), records()
