"""WhisperX, the published route: beam search, then word times from a wav2vec2 model."""

import sys
import warnings
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

import nltk
from platformdirs import user_cache_path

from voxloom.speech.cuts import SPEAKER_CHANGE
from voxloom.speech.errors import VoxloomError
from voxloom.speech.recognisers.folders import parameter_count, quieten_transformers
from voxloom.speech.recognisers.interface import Hardware, Word
from voxloom.speech.recognisers.whisper import load_whisper, whisper_code
from voxloom.speech.samples import Audio
from voxloom.speech.spans import Span, to_samples, to_seconds

# pyannote complains that FFmpeg is not installed, though it is given no file to decode.
with warnings.catch_warnings(action="ignore", category=UserWarning):
    from whisperx import alignment, asr, utils, vads

# WhisperX's own choice for English is the same model, from another host.
ALIGNERS = {"en": "facebook/wav2vec2-base-960h"}


class WhisperX:
    batch_size = 8
    takes_language = True
    pads = True

    def __init__(self, folder: Path, language: str, hardware: Hardware, *, aligner: str = "") -> None:
        quieten_transformers()
        model = load_whisper(asr.WhisperModel, folder, hardware)
        self._device, code = model.model.device, whisper_code(model, language)
        self.parameters = parameter_count(folder)
        supply_blank_sentence_model(code)
        # WhisperX logs to standard output. Its voice detector is never called: clips come ready cut.
        with redirect_stdout(sys.stderr):
            self._pipeline = asr.load_model(
                str(folder),
                self._device,
                language=code,
                model=model,
                vad_model=vads.Vad(0.5),
                asr_options={"multilingual": False},
            )
            try:
                self._aligner = alignment.load_align_model(code, self._device, aligner or ALIGNERS.get(code))
            except (ValueError, OSError) as error:
                raise VoxloomError(
                    f"WhisperX could load no word-timing model for {language!r}; "
                    "name a wav2vec2 model, as in whisperx:openai/whisper-small+OWNER/MODEL"
                ) from error

    def transcribe(self, clips: Sequence[Audio]) -> list[str]:
        outputs = self._pipeline(({"inputs": clip} for clip in clips), batch_size=self.batch_size, num_workers=0)
        return [output["text"] for output in outputs]

    def recognise(self, clips: Sequence[Audio]) -> list[list[Word]]:
        texts = (text.replace(SPEAKER_CHANGE, " ") for text in self.transcribe(clips))
        return [self._timed(text, clip) for text, clip in zip(texts, clips, strict=True)]

    def _timed(self, text: str, clip: Audio) -> list[Word]:
        segment = {"start": 0.0, "end": to_seconds(len(clip)), "text": text}
        words = alignment.align([segment], *self._aligner, clip, self._device)["word_segments"]
        return [
            Word(word["word"], Span(to_samples(word["start"]), to_samples(word["end"])) if "start" in word else None)
            for word in words
        ] or [Word(word, None) for word in text.split()]


def supply_blank_sentence_model(code: str) -> None:
    """Spare WhisperX its download of NLTK's Punkt, which only groups the timed words into sentences."""
    data = user_cache_path("voxloom") / "nltk"
    folder = data / "tokenizers" / "punkt_tab" / utils.PUNKT_LANGUAGES.get(code, "english")
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("abbrev_types.txt", "collocations.tab", "ortho_context.tab", "sent_starters.txt"):
        (folder / name).touch()
    nltk.data.path.append(str(data))
