"""From slots to scripts: rewording each sentence, and checking the result."""

from collections.abc import Iterator, Sequence

from augmentation.defaults import NO_LLM
from augmentation.models import Paraphrase
from augmentation.options import AugmentOptions
from augmentation.paraphrase.checks import Checks, sentence_key
from augmentation.paraphrase.interface import Fault
from augmentation.planning.slots import Slot
from augmentation.services.material import Material
from augmentation.services.paraphrases import Paraphraser
from corpus.datasets.texts import TextRules
from voxloom.jobs.progress import Progress


class Scriptwriter:
    def __init__(self, material: Material, options: AugmentOptions, progress: Progress) -> None:
        self._material, self._rules = material, TextRules(material.rules)
        self.paraphraser = None if options.llm == NO_LLM else Paraphraser(options, material.language, progress)
        self._checks = self.paraphraser and Checks(self.paraphraser.brief, material.language, material.held_out)
        self._said: set[object] = {sentence_key(sentence.text, material.language) for sentence in material.sentences}

    def write(self, slots: Sequence[Slot]) -> Iterator[tuple[str, Paraphrase | None, Fault | None]]:
        """For each slot, its text, where that came from, and why it may not be used."""
        sentences = [self._material.sentences[slot.sentence].text for slot in slots]
        if not (self.paraphraser and self._checks):
            for slot, text in zip(slots, sentences, strict=True):
                yield text, None, self._fault_in(text, (slot.sentence, slot.voice))
            return
        for row in self.paraphraser.of([(text, slot.take) for text, slot in zip(sentences, slots, strict=True)]):
            fault = Fault(row.fault) if row.fault else self._checks.fault_in(row.text, row.sentence)
            yield row.text, row, fault or self._fault_in(row.text, sentence_key(row.text, self._material.language))

    def _fault_in(self, text: str, identity: object) -> Fault | None:
        if identity in self._said:
            return Fault.DUPLICATE
        self._said.add(identity)
        if not (trained_on := self._rules.rewrite(text, self._material.language)):
            return Fault.TEXT_RULE
        return Fault.HELD_OUT if trained_on in self._material.held_out else None
