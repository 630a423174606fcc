"""The hypotheses for some cuts: from those stored, from a file, or from a recogniser."""

import itertools
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from corpus.formats.reading import Reading
from corpus.models import Segment
from corpus.option_types import boundary
from corpus.services.audio import read_audio
from corpus.services.drafts import loaded_recogniser
from training.evaluation.files import read_items
from training.evaluation.matching import hypotheses_of
from training.models import Hypothesis
from training.options import EvaluateOptions
from training.services.systems import System
from voxloom.speech.cuts import Cut
from voxloom.speech.errors import BadFileError
from voxloom.speech.files import checksum
from voxloom.speech.recognisers import Hardware, recogniser_identity
from voxloom.speech.samples import Audio
from voxloom.speech.scoring import Said
from voxloom.speech.transcribing import transcribe_any

_CHUNK = 64


class Heard(NamedTuple):
    cut: Cut
    said: list[Said]
    seconds: float | None = None


class Decoder:
    def __init__(self, system: System, options: EvaluateOptions) -> None:
        self._system, self._options = system, options
        self.parameters: int | None = None
        self.notes: list[str] = []

    def identity(self, cuts: Sequence[Cut]) -> str:
        if self._system.is_hypotheses:
            return f"file {checksum(Path(self._system.place))} {self._options.encoding}"
        languages = ",".join(sorted({cut.language for cut in cuts}))
        trained = self._system.trained
        weights = f"trained {trained.pk}" if trained else recogniser_identity(self._system.place)
        return f"{weights} {self._options.device} {self._options.precision} {languages}"

    def hear(self, cuts: Sequence[Cut], wanted: Sequence[Cut]) -> Iterator[list[Heard]]:
        """Those of `cuts` that are `wanted`, in batches. Nothing is decoded that this decoder has heard before."""
        if self._system.is_hypotheses:
            ids = {cut.cut_id for cut in wanted}
            yield [heard for heard in self._from_file(cuts) if heard.cut.cut_id in ids]
            return
        earlier = Hypothesis.objects.filter(evaluation__decoder=self.identity(cuts))
        stored = {row[0]: row[1:] for row in earlier.values_list("cut_digest", "said", "seconds")}
        self.parameters = (
            earlier.filter(evaluation__report__isnull=False)
            .values_list("evaluation__report__parameters", flat=True)
            .first()
        )
        found = [(cut, stored.get(cut.digest.hex())) for cut in wanted]
        yield [Heard(cut, [Said(*part) for part in row[0]], row[1]) for cut, row in found if row]
        new = sorted((cut for cut, row in found if not row), key=lambda cut: (cut.language, -cut.length))
        for language, own in itertools.groupby(new, key=lambda cut: cut.language):
            yield from self._decode(list(own), language)

    def _decode(self, cuts: Sequence[Cut], language: str) -> Iterator[list[Heard]]:
        """The time counts reading the audio, and not loading the model."""
        recogniser = loaded_recogniser(
            self._system.place, language, Hardware(self._options.device, self._options.precision)
        )
        self.parameters, chunks = recogniser.parameters, list(itertools.batched(cuts, _CHUNK))
        with ThreadPoolExecutor(1) as ahead:
            coming = ahead.submit(_render, chunks[0])
            for chunk, following in zip(chunks, [*chunks[1:], ()], strict=True):
                started, clips, coming = time.perf_counter(), coming.result(), ahead.submit(_render, following)
                texts = transcribe_any(recogniser.transcribe, clips, batch_size=_CHUNK)
                pace = (time.perf_counter() - started) / sum(map(len, clips))
                yield [
                    Heard(cut, [Said(text.replace("\0", ""))], pace * cut.length)
                    for cut, text in zip(chunk, texts, strict=True)
                ]

    def _from_file(self, cuts: Sequence[Cut]) -> list[Heard]:
        path, options = Path(self._system.place), self._options
        reading = Reading(path.parent, encoding=options.encoding, boundary=boundary(is_from_web=options.is_from_web))
        segments = Segment.objects.filter(
            pk__any=[part.segment_id for cut in cuts for part in cut.supervisions if part.segment_id]
        )
        ids = {pk: str(name) for pk, name in segments.values_list("pk", "attributes__id") if name}
        found, strays = hypotheses_of(cuts, read_items([path], reading, are_hypotheses=True), ids)
        if not found:
            raise BadFileError(
                path, f"it names none of the cuts; give ids such as {cuts[0].name}, as `export` writes them"
            )
        counts = {
            "Cuts with no hypothesis, counted as all deleted": len(cuts) - len(found),
            "Hypotheses for no cut of this split": strays,
        }
        self.notes = [f"{words}: {count:,}." for words, count in counts.items() if count]
        return [Heard(cut, found.get(number, [])) for number, cut in enumerate(cuts)]


def _render(cuts: Sequence[Cut]) -> list[Audio]:
    return [cut.render(read_audio) for cut in cuts]
