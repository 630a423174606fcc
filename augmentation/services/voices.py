"""The synthesiser that the options name, and its stored voices."""

from collections.abc import Sequence
from typing import NamedTuple

from augmentation.defaults import MEN, OPENVOICE, WOMEN, models_for, suited_voice, tts_for
from augmentation.models import Voice
from augmentation.options import AugmentOptions
from augmentation.services.group import Chosen
from augmentation.synthesis.interface import Reference, Sound, Synthesiser
from augmentation.synthesis.matching import Matching
from augmentation.synthesis.openvoice import OpenVoice
from augmentation.synthesis.piper import Piper, require_voice
from corpus.models import Corpus, Speaker
from corpus.services.audio import audio_cache
from corpus.services.digests import digest_of
from voxloom.jobs.locks import advisory_lock
from voxloom.jobs.progress import Progress
from voxloom.speech.errors import VoxloomError
from voxloom.speech.recognisers import Hardware, recogniser_identity


class Speaking(NamedTuple):
    voice: Voice
    reference: Reference
    segments: list[int]
    """Those of the reference."""


class Voices:
    def __init__(self, options: AugmentOptions, language: str) -> None:
        self._options, self._language = options, language
        self.tts, usual = tts_for(language, options.tts), models_for(language)
        self.clones = options.tts_clones if options.tts_url else self.tts == OPENVOICE
        women, men = ({"default": 0} if self.clones else {},) * 2 if options.tts_url else (usual.women, usual.men)
        self._base_voices = {
            WOMEN: dict.fromkeys(options.woman_voice, 0) or women,
            MEN: dict.fromkeys(options.man_voice, 0) or men,
        }
        for gender, count, flag in ((WOMEN, options.women, "--woman-voice"), (MEN, options.men, "--man-voice")):
            if count and not self._base_voices[gender]:
                raise VoxloomError(f"{self.tts} has no default voices in {language!r}; name one with {flag}")

    def synthesiser_for(self, pool: Sequence[Chosen]) -> Synthesiser:
        options = self._options
        if options.tts_url:
            from augmentation.endpoints import Endpoint
            from augmentation.synthesis.endpoint import SpeechEndpoint

            endpoint = Endpoint(options.tts_url, key_name="VOXLOOM_TTS_KEY", timeout_s=options.timeout)
            speech = SpeechEndpoint(endpoint, self.tts, concurrency=options.concurrency)
            return speech if self.clones else Matching(speech)
        for chosen in pool:
            require_voice(self.base_voice(chosen), self._language)
        base = Matching(Piper())
        return OpenVoice(base, options.converter, Hardware(options.device)) if self.clones else base

    def base_voice(self, chosen: Chosen) -> str:
        return suited_voice(self._base_voices[chosen.speaker.gender], pitch_hz=chosen.pitch_hz, rank=chosen.rank)

    def stored(self, pool: Sequence[Chosen], corpus: Corpus, progress: Progress) -> list[Speaking]:
        converter = self._options.converter and recogniser_identity(self._options.converter)
        engine = corpus.name, self.tts, self.clones, converter
        keys = [digest_of(engine, self.base_voice(one), [cut.digest.hex() for cut in one.cuts]) for one in pool]
        references = list(map(self._reference, pool))
        with advisory_lock(f"voices of {corpus.pk}"):
            known = Voice.objects.select_related("speaker").in_bulk(keys, field_name="key")
            if new := [number for number, key in enumerate(keys) if key not in known]:
                progress.begin("Measuring the voices")
                fitted = self.synthesiser_for(pool).fit([references[number] for number in new])
                with progress.commit():
                    for number, settings in zip(new, fitted, strict=True):
                        known[keys[number]] = self._store(
                            Voice(key=keys[number], settings=settings), pool[number], corpus
                        )
        return [Speaking(known[key], ref, _segments(one)) for key, ref, one in zip(keys, references, pool, strict=True)]

    def _reference(self, chosen: Chosen) -> Reference:
        tracks = [cut.tracks[0] for cut in chosen.cuts]
        sounds = [Sound(audio_cache().read(t.source, t.span, t.source.rate), t.source.rate) for t in tracks]
        return Reference(sounds, [cut.text for cut in chosen.cuts], self.base_voice(chosen))

    def _store(self, voice: Voice, chosen: Chosen, corpus: Corpus) -> Voice:
        """Only a clone takes its original's age. No voice takes their name."""
        part = chosen.cuts[0].supervisions[0]
        cloned = {"clone_of": chosen.speaker, "age_min": part.age_min, "age_max": part.age_max} if self.clones else {}
        name = f"synthetic-{voice.key[:10]}"
        voice.speaker = Speaker.objects.create(corpus=corpus, name=name, gender=chosen.speaker.gender, **cloned)
        voice.reference_speaker, voice.tts, voice.is_clone = chosen.speaker, self.tts, self.clones
        voice.base_voice = self.base_voice(chosen)
        voice.save()
        voice.references.set(_segments(chosen))
        return voice


def _segments(chosen: Chosen) -> list[int]:
    return [cut.supervisions[0].segment_id or 0 for cut in chosen.cuts]
