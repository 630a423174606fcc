"""The options of augmentation and ablation."""

from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from django.conf import settings
from pydantic import AfterValidator, Field, StringConstraints, ValidationInfo, model_validator

from augmentation.defaults import OPENVOICE, PIPER
from augmentation.planning.grid import Condition
from corpus.filters import CORPORA, Age
from corpus.option_types import DATASET_NAMES, DatasetName, Language, ModelName, Name
from training.options import NormaliserName, Tuning
from voxloom.jobs.filtering import Id, Text
from voxloom.jobs.registry import FROM_WEB, Options, Positional
from voxloom.speech.recognisers.interface import Device

_MOST_VOICES = 500


def _address(url: str, info: ValidationInfo) -> str:
    if not (url := url.strip().rstrip("/")):
        return url
    parts = urlsplit(url)
    if parts.scheme not in {"http", "https"} or not parts.hostname or parts.port == 0 or not url.isprintable():
        raise ValueError("give an address such as http://localhost:8000/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValueError("an address is stored, so it may hold no password or query; put the key in the environment")
    if info.context == FROM_WEB and url not in settings.VOXLOOM_ENDPOINTS:
        raise ValueError("from the admin or the API, only an address in VOXLOOM_ENDPOINTS may be used")
    return url


def _has_voices(pool: str) -> str:
    if not 0 < sum(map(int, pool.split("+"))) <= _MOST_VOICES:
        raise ValueError(f"a pool has 1 to {_MOST_VOICES} voices")
    return pool


Address = Annotated[str, StringConstraints(max_length=500), AfterValidator(_address)]
Ratio = Annotated[float, Field(gt=0, le=100)]
Seed = Annotated[int, Field(ge=0, lt=2**62)]
Pool = Annotated[str, StringConstraints(pattern=r"^[0-9]{1,3}\+[0-9]{1,3}$"), AfterValidator(_has_voices)]


class Making(Options):
    """What an ablation passes on to each augmentation."""

    prompt: Name = "elderly"
    """The name of a prompt, as the admin has it. With the speaker filter, it makes the target group."""
    min_age: Age = 60
    """Of the reference speakers, when recorded. 0 admits those whose age is not known."""
    max_age: Age | None = None
    accent: Text = ""
    """Any part of the reference speakers'."""
    consent: Literal["training", "cloning"] = "training"
    """What they must have consented to. A TTS that clones always needs consent to cloning."""
    voice_corpus: Annotated[list[Name], CORPORA] = []
    """Where to look for them (default: the dataset's corpora)."""
    hold_out: list[Name] = []
    """Another dataset, such as a benchmark, whose dev and test speakers and sentences must not be used."""
    language: Language | None = None
    """Needed only if the train split has several, or none that is known."""
    llm_url: Address = ""
    """An OpenAI-compatible endpoint. Sentences leave this machine only if one is given."""
    budget: Annotated[int, Field(ge=1, le=10**12)] | None = None
    """The most LLM tokens, in and out, that this command may spend. Stored replies cost none."""
    tts: Text = ""
    """piper, openvoice, or the name of a model at --tts-url (default: by language)."""
    tts_url: Address = ""
    """An OpenAI-compatible speech endpoint."""
    tts_clones: bool = False
    """That endpoint clones a voice from ref_audio and ref_text, as vLLM-Omni does."""
    woman_voice: list[ModelName] = []
    """A voice of Piper's or the endpoint's, or an .onnx file, to speak for women (default: by language)."""
    man_voice: list[ModelName] = []
    """The same for men."""
    converter: ModelName = ""
    """A folder with OpenVoice 2's converter (default: downloaded)."""
    verifier: ModelName = ""
    """The recogniser that transcribes each clip back. It should not be the one to train (default: by language)."""
    max_cer: Annotated[float, Field(ge=0, le=10)] | None = None
    """Drop a clip whose CER is higher (default: from the verifier's errors on the group's real speech)."""
    concurrency: int = Field(4, ge=1, le=256)
    """Requests at once to an endpoint."""
    timeout: float = Field(300, gt=0, le=3600)
    """Seconds to wait for each."""
    seed: Seed = 0

    @model_validator(mode="after")
    def _names_a_tts(self) -> Self:
        if self.tts_url and not self.tts:
            raise ValueError("name the endpoint's model with --tts")
        if not self.tts_url and (self.tts_clones or self.tts not in {"", PIPER, OPENVOICE}):
            raise ValueError(f"--tts is {PIPER} or {OPENVOICE}; any other, and --tts-clones, need --tts-url")
        if self.max_age is not None and self.max_age < self.min_age:
            raise ValueError(f"--max-age is below --min-age, which is {self.min_age}; lower that")
        return self

    @property
    def making(self) -> dict[str, Any]:
        return self.model_dump(include=set(Making.model_fields))


class _Augmented(Options):
    dataset: Annotated[Name, Positional, DATASET_NAMES]
    """The real speech, as NAME or NAME@VERSION."""
    name: DatasetName
    """What to call the dataset of real and synthetic speech."""
    ratio: Ratio = 1
    """Synthetic clips for each real cut in train."""
    llm: ModelName = ""
    """A transformers chat model, a model at --llm-url, or `none` to reword nothing (default: by language)."""
    women: int = Field(4, ge=0, le=_MOST_VOICES)
    men: int = Field(4, ge=0, le=_MOST_VOICES)


class AugmentOptions(Making, _Augmented):
    unfiltered: bool = False
    """Keep the clips that the verifier would drop."""
    device: Device = "auto"
    dry_run: bool = False
    """Show the pool, ten paraphrases and an estimate, and make no audio."""

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        _has_voices(f"{self.women}+{self.men}")
        if self.llm_url and not self.llm:
            raise ValueError("name the endpoint's model with --llm")
        return self


class SpeakOptions(Options):
    of: AugmentOptions
    part: int


class _Ablated(Options):
    dataset: Annotated[Name, Positional, DATASET_NAMES]
    """The real speech, as NAME or NAME@VERSION."""
    name: Annotated[DatasetName, StringConstraints(max_length=60)]
    """What to call it. The same name again goes on, or adds to it; with no other option, it shows the table."""
    model: list[ModelName] = Field([], max_length=20)
    """A model to fine-tune (default: openai/whisper-small)."""
    test: Annotated[Name | None, DATASET_NAMES] = None
    """The dataset whose test split is scored (default: the same)."""
    condition: list[Condition] = []
    """One to run besides untouched, real and paraphrase (default: all)."""
    ratio: list[Ratio] = Field([], max_length=20)
    """Synthetic clips for each real cut. The first is that of the main table (default: 1)."""
    pool: list[Pool] = Field([], max_length=20)
    """As WOMEN+MEN (default: 4+4)."""
    llm: list[ModelName] = Field([], max_length=20)
    """A transformers chat model, or a model at --llm-url (default: by language)."""
    seeds: int = Field(1, ge=1, le=20)
    """How many times each condition is trained."""
    metric: Literal["wer", "cer"] | None = None
    """(default: CER for languages such as Korean, and otherwise WER)"""
    normaliser: NormaliserName = "basic@1"


class AblateOptions(Tuning, Making, _Ablated):
    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.llm_url and not self.llm:
            raise ValueError("name the endpoint's model with --llm")
        return self


class CellOptions(Tuning):
    ablation: Id
    model: str
    dataset: str
    """To train on. It is empty for the untouched model."""
    condition: str
    seed: Seed
    test: str
    test_cuts: int
    """Those that are usable, so that all are scored again when consent changes."""
    normaliser: str
