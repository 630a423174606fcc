"""Trying sentences until each voice has its share of clips. What was tried before is read back, and costs nothing."""

import itertools
import math
from collections import Counter, deque
from collections.abc import Sequence

from augmentation.models import SyntheticUtterance
from augmentation.paraphrase.interface import Fault
from augmentation.planning.slots import Slot, shares, slot_at, slots_of
from augmentation.services.clips import Script, Studio
from augmentation.services.material import Material
from augmentation.services.voices import Speaking
from augmentation.services.writing import Scriptwriter
from corpus.models import Segment
from voxloom.speech.errors import VoxloomError

_FIRST_ROUND, _ROUND = 64, 256
_FEWEST_TRIES, _LEAST_KEPT = 50, 0.1


class Generation:
    def __init__(
        self, material: Material, writer: Scriptwriter, studio: Studio, pool: Sequence[Speaking], *, is_filtered: bool
    ) -> None:
        self._material, self._writer, self._studio, self._is_filtered = material, writer, studio, is_filtered
        self._sizes = {"sentences": len(material.sentences), "voices": len(pool)}
        self._ready = [deque[Script]() for _ in pool]
        self.pool = pool
        self.kept: list[list[Segment]] = [[] for _ in pool]
        self.faults = [Counter[Fault]() for _ in pool]
        self.utterances: list[int] = []
        """Kept or not."""

    def try_slots(self, numbers: range) -> None:
        """What fails is not replaced."""
        self._studio.progress.begin(f"Making clips {numbers.start + 1:,} to {numbers.stop:,}", len(numbers))
        for part in (numbers[:_FIRST_ROUND], numbers[_FIRST_ROUND:]):
            self._write([slot_at(number, **self._sizes) for number in part])
            self._speak([len(ready) for ready in self._ready])

    def fill(self, total: int) -> None:
        self._studio.progress.begin(f"Making {total:,} clips", total)
        quotas, voices = shares(total, len(self.pool)), range(len(self.pool))
        slots = [slots_of(voice, **self._sizes) for voice in voices]
        while any(lacking := [quota - len(kept) for quota, kept in zip(quotas, self.kept, strict=True)]):
            counts = [min(count, math.ceil(_ROUND / len(voices))) for count in lacking]
            while short := [(v, counts[v] - len(self._ready[v])) for v in voices if counts[v] > len(self._ready[v])]:
                drawn = [itertools.islice(slots[voice], self._to_draw(count)) for voice, count in short]
                self._write(sorted(itertools.chain(*drawn), key=lambda slot: (slot.take, slot.sentence)))
            self._speak(counts)

    def _to_draw(self, count: int) -> int:
        """As many as are likely to give `count`, since a model writes a batch in little more time than a sentence."""
        passed, failed = sum(map(len, self.kept)) + sum(map(len, self._ready)), sum(own.total() for own in self.faults)
        most = math.ceil((_ROUND if passed else _FIRST_ROUND) / len(self.pool))
        return min(math.ceil(count * (passed + failed + 1) / (passed + 1)), most)

    def _write(self, slots: Sequence[Slot]) -> None:
        for slot, (text, paraphrase, fault) in zip(slots, self._writer.write(slots), strict=True):
            if fault:
                self.faults[slot.voice][fault] += 1
            else:
                source = self._material.sentences[slot.sentence]
                self._ready[slot.voice].append(Script(text, source, paraphrase, self.pool[slot.voice]))
        self._require_hope()

    def _speak(self, counts: Sequence[int]) -> None:
        voices = [voice for voice, count in enumerate(counts) for _ in range(count)]
        made = self._studio.record([self._ready[voice].popleft() for voice in voices])
        self.utterances += [utterance.pk for utterance in made if utterance]
        segments = Segment.objects.filter(pk__any=[utterance.segment_id for utterance in made if utterance])
        consented = set(segments.current().consented().values_list("pk", flat=True))
        for voice, utterance in zip(voices, made, strict=True):
            if not utterance:
                self.faults[voice][Fault.NO_AUDIO] += 1
            elif fault := self._fault_in(utterance, consented):
                self.faults[voice][fault] += 1
            else:
                self.kept[voice].append(utterance.segment)
                self._studio.progress.advance()
        self._require_hope()

    def _fault_in(self, utterance: SyntheticUtterance, consented: set[int]) -> Fault | None:
        if (segment := utterance.segment).verdict == Segment.Verdict.REJECTED or segment.pk not in consented:
            return Fault.REJECTED
        is_misheard = self._is_filtered and not segment.verdict and (segment.cer or 0) > self._studio.max_cer
        return Fault.MISHEARD if is_misheard else None

    def _require_hope(self) -> None:
        """Of all the voices together, and of each."""
        counts = [(len(k) + len(r), f) for k, r, f in zip(self.kept, self._ready, self.faults, strict=True)]
        whole = sum(good for good, _ in counts), sum(self.faults, Counter[Fault]())
        names = ["", *(f" in the voice {speaking.voice}" for speaking in self.pool)]
        for name, (good, faults) in zip(names, [whole, *counts], strict=True):
            if (tried := good + faults.total()) >= _FEWEST_TRIES and good < _LEAST_KEPT * tried:
                if self._writer.paraphraser:
                    self._writer.paraphraser.forget_unanswered()
                reasons = ", ".join(f"{fault}: {count:,}" for fault, count in faults.most_common())
                is_speech = faults.most_common(1)[0][0] in {Fault.MISHEARD, Fault.NO_AUDIO}
                remedy = "--tts or --verifier" if is_speech else "--llm or --prompt, or a lower --ratio"
                raise VoxloomError(
                    f"only {good:,} of {tried:,} sentences passed{name} ({reasons}); try another {remedy}"
                )
