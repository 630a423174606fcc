"""Augmenting a dataset: choosing voices, making clips, and freezing them beside the real speech."""

from typing import Any

from msgspec.structs import replace

from augmentation.models import Augmentation
from augmentation.options import AugmentOptions, SpeakOptions
from augmentation.services import reports
from augmentation.services.clips import BYTES_A_CLIP, Studio, synthetic_corpus, synthetic_folder
from augmentation.services.generation import Generation
from augmentation.services.group import Group
from augmentation.services.material import Material
from augmentation.services.verifying import Verifier
from augmentation.services.voices import Voices
from augmentation.services.writing import Scriptwriter
from corpus.datasets.texts import TextRules
from corpus.models import Dataset, Segment
from corpus.services.cuts import segment_cuts
from corpus.services.freezing import freeze_made
from corpus.services.naming import dataset_named
from corpus.services.reports import dataset_report
from corpus.services.selection import Made
from voxloom.jobs.bulk import copy_rows
from voxloom.jobs.locks import advisory_lock
from voxloom.jobs.progress import Progress
from voxloom.jobs.registry import Job, Outcome
from voxloom.jobs.steps import fan_out, has_fanned_out
from voxloom.speech.cuts import TRAIN
from voxloom.speech.errors import VoxloomError
from voxloom.speech.files import require_room

PART = 512
"""The sentences in one step of a large augmentation."""


class Setting:
    """All that can be refused is refused here, before anything is generated."""

    def __init__(self, options: AugmentOptions, progress: Progress) -> None:
        progress.begin("Choosing sentences and voices")
        dataset = dataset_named(options.dataset)
        if dataset.name == options.name:
            raise VoxloomError(f"{options.name!r} is the real dataset's own name; give the new one another --name")
        self.options, self._progress = options.model_copy(update={"dataset": str(dataset)}), progress
        self.material = material = Material(dataset, options)
        if not (total := round(options.ratio * len(material.real))):
            raise VoxloomError(f"that ratio of {len(material.real):,} real cuts is no clip at all; raise --ratio")
        self.total, self.paraphraser = total, Scriptwriter(material, options, progress).paraphraser
        self.voices, self.verifier = Voices(options, material.language), Verifier(options, material.language)
        self._group = Group(material, options, clones=self.voices.clones)
        self.pool = self._group.pool()
        self._synthesiser = self.voices.synthesiser_for(self.pool)

    def threshold(self) -> tuple[float, int]:
        """And how many real clips it comes from."""
        given = self.options.max_cer
        return self.verifier.calibrated(self._group, self._progress) if given is None else (given, 0)

    def generation(self) -> Generation:
        material, progress = self.material, self._progress
        corpus = synthetic_corpus(material, [chosen.speaker.corpus for chosen in self.pool])
        studio = Studio(corpus, self._synthesiser, self.verifier, self.threshold()[0], progress)
        writer, pool = Scriptwriter(material, self.options, progress), self.voices.stored(self.pool, corpus, progress)
        return Generation(material, writer, studio, pool, is_filtered=not self.options.unfiltered)


def augment_dataset(options: AugmentOptions, speak: Job[SpeakOptions], progress: Progress) -> Outcome:
    setting = Setting(options, progress)
    source, options = setting.material.dataset, setting.options
    if options.dry_run:
        writer = Scriptwriter(setting.material, options, progress)
        return Outcome(reports.preview(setting.material, writer, setting.voices, setting.pool, total=setting.total))
    if not has_fanned_out(speak, progress):
        progress.begin(f"About {setting.total * BYTES_A_CLIP / 1e6:,.0f} MB of audio will be written")
        require_room(synthetic_folder(), setting.total * BYTES_A_CLIP, purpose="the synthetic speech")
    if parts := [SpeakOptions(of=options, part=part) for part in range(setting.total // PART)]:
        # The first part shows whether the models are any good, before the rest are paid for.
        _speak(setting, 0)
        # Workers side by side could not keep to one budget. A step that fails leaves its clips to be made below.
        if not options.budget:
            fan_out(speak, parts[1:], progress, must_succeed=False)
    with advisory_lock(f"augmenting {source.name}"):
        (generation := setting.generation()).fill(setting.total)
    dataset = _freeze(setting, generation, progress)
    report = _report(setting, generation)
    with progress.commit():
        known = {"source": source, "report": report, "run": progress.run}
        augmentation, is_new = Augmentation.objects.get_or_create(dataset=dataset, defaults=known)
        links = ((augmentation.pk, pk) for pk in set(generation.utterances) if is_new)
        copy_rows(Augmentation.utterances.through, ["augmentation", "syntheticutterance"], links)
    return Outcome(dataset_report(dataset) | report | {"augmentation": augmentation.pk, "is_new": is_new})


def speak_part(options: SpeakOptions, progress: Progress) -> Outcome:
    _speak(Setting(options.of, progress), options.part)
    return Outcome({})


def _speak(setting: Setting, part: int) -> None:
    with advisory_lock(f"part {part} of augmenting {setting.material.dataset.name}"):
        setting.generation().try_slots(range(part * PART, (part + 1) * PART))


def _freeze(setting: Setting, generation: Generation, progress: Progress) -> Dataset:
    segments = Segment.objects.filter(pk__any=[segment.pk for own in generation.kept for segment in own]).consented()
    cuts = TextRules(setting.material.rules).apply(replace(cut, split=TRAIN) for cut in segment_cuts(segments))
    how = "cloned from real speakers" if setting.voices.clones else "in fixed voices, not cloned"
    notes = [f"Synthetic clips in train: {setting.total:,}, by {setting.voices.tts}, {how}."]
    if not setting.options.unfiltered:
        notes.append(f"They were filtered by {setting.verifier.name}, which would learn less from them than another.")
    recipe = {"job": "augment"} | setting.options.model_dump(mode="json", exclude={"name", "dry_run"})
    made = Made(cuts, [generation.pool[0].voice.speaker.corpus], recipe, notes)
    # A speaker whom the real splits already share is the source of nothing new.
    return freeze_made(setting.options.name, made, progress, include=[setting.material.dataset], share_speakers=True)


def _report(setting: Setting, generation: Generation) -> dict[str, Any]:
    max_cer, real_clips = setting.threshold()
    return {
        **reports.models_used(setting.material, setting.paraphraser, setting.voices),
        **reports.clips_made(setting.material, generation),
        "verifier": setting.verifier.name,
        "max_cer": None if setting.options.unfiltered else max_cer,
        "calibrated_on": real_clips,
    }
