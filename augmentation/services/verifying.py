"""Transcribing clips back, and how many errors are too many."""

from collections.abc import Sequence

import numpy as np

from augmentation.models import Calibration
from augmentation.options import AugmentOptions
from augmentation.services.group import Group
from augmentation.synthesis.round_trip import round_trip
from corpus.alignment.scores import Scores
from corpus.services.audio import read_audio
from corpus.services.digests import digest_of
from corpus.services.drafts import loaded_recogniser
from training.services.systems import system_named
from voxloom.jobs.progress import Progress
from voxloom.speech.recognisers import Hardware, default_recogniser, recogniser_identity
from voxloom.speech.samples import Audio

_REAL_CLIPS, _PERCENTILE = 100, 90
_LIMITS = 0.1, 0.35
"""Below the first, one misspelt name would drop a clip. Past the second, it would no longer be saying its text."""


class Verifier:
    def __init__(self, options: AugmentOptions, language: str) -> None:
        self._system = system_named(options.verifier or default_recogniser(language))
        self._language, self._hardware = language, Hardware(options.device)
        self.name, self.identity = self._system.label, recogniser_identity(self._system.place)

    def hear(self, clips: Sequence[Audio], texts: Sequence[str], *, good_cer: float) -> list[tuple[str, Scores]]:
        recogniser = loaded_recogniser(self._system.place, self._language, self._hardware)
        return round_trip(recogniser, clips, texts, self._language, good_cer=min(good_cer, _LIMITS[0]))

    def calibrated(self, group: Group, progress: Progress) -> tuple[float, int]:
        """The CER that nine in ten of the group's real clips would pass, and how many were heard."""
        cuts = group.sample(_REAL_CLIPS)
        key = digest_of(self.identity, self._language, [cut.digest.hex() for cut in cuts])
        if not (known := Calibration.objects.filter(key=key).first()):
            progress.begin(f"Trying {self.name} on the group's real speech")
            heard = self.hear([cut.render(read_audio) for cut in cuts], [cut.text for cut in cuts], good_cer=_LIMITS[0])
            found = {"verifier": self.name, "error_rates": [scores.cer for _, scores in heard]}
            with progress.commit():
                known, _ = Calibration.objects.get_or_create(key=key, defaults=found)
        return round(float(np.clip(np.percentile(known.error_rates, _PERCENTILE), *_LIMITS)), 3), len(cuts)
