"""Cuts with no name in them that tells who speaks."""

import functools
import hmac

from msgspec.structs import replace

from voxloom.speech.cuts import Cut


class Pseudonyms:
    """The same key gives the same names. Without it, they cannot be traced back by trying a list of people."""

    def __init__(self, key: bytes) -> None:
        self._key = key
        self.of = functools.lru_cache(maxsize=4096)(self._of)

    def _of(self, kind: str, identity: object) -> str:
        return f"{kind}-{hmac.digest(self._key, f'{kind} {identity}'.encode(), 'sha256').hex()[:16]}"

    def cut(self, cut: Cut) -> Cut:
        """Recordings are renamed too, since many corpora name them for their speakers."""
        supervisions = tuple(
            replace(
                part, speaker=part.speaker and self.of("speaker", part.speaker_id), speaker_id=None, segment_id=None
            )
            for part in cut.supervisions
        )
        conversation = self.of("recording", cut.conversation)
        return replace(cut, supervisions=supervisions, name=self.of("cut", cut.name), conversation=conversation)
