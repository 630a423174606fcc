"""Corpora and datasets by name."""

from django.db.models import QuerySet

from corpus.models import Corpus, Dataset
from corpus.models.corpora import UNDETERMINED
from voxloom.speech.errors import VoxloomError

_THE_CORPUS = "@corpus"


def open_corpus(name: str, *, language: str | None, licence: str) -> Corpus:
    """Create it if need be. With no `language`, it keeps the one that it has."""
    corpus, _ = Corpus.objects.get_or_create(name=name, defaults={"language": language or UNDETERMINED})
    language = language or corpus.language
    if corpus.language not in {language, UNDETERMINED} and corpus.segments.filter(is_superseded=False).exists():
        raise VoxloomError(
            f"the corpus {corpus.name!r} is in {corpus.language!r}; give that language, or another corpus name"
        )
    corpus.language, corpus.licence = language, licence or corpus.licence
    corpus.save(update_fields=["language", "licence"])
    return corpus


def corpus_named(name: str) -> Corpus:
    if corpus := Corpus.objects.filter(name=name).first():
        return corpus
    raise _missing("corpus", name, _some(Corpus.objects.all()), "`voxloom build` or `voxloom ingest`")


def dataset_named(name: str) -> Dataset:
    """`NAME` is the latest version, and `NAME@2` the second."""
    if dataset := _datasets(name).first():
        return dataset
    versions = [str(row) for row in _datasets(name.partition("@")[0])[:20]]
    raise _missing("dataset", name, versions or _some(Dataset.objects.all()), "`voxloom dataset`")


def corpus_or_dataset(name: str) -> Corpus | Dataset:
    corpus, dataset = Corpus.objects.filter(name=name).first(), _datasets(name).first()
    if corpus and dataset:
        raise VoxloomError(f"{name!r} is both a corpus and a dataset; write {name}{_THE_CORPUS} or {dataset}")
    if found := corpus or dataset:
        return found
    if name.endswith(_THE_CORPUS):
        return corpus_named(name.removesuffix(_THE_CORPUS))
    known = _some(Corpus.objects.all()) + _some(Dataset.objects.all())
    raise _missing("corpus or dataset", name, known, "`voxloom build` or `voxloom ingest`")


def corpora_of(subject: Corpus | Dataset) -> list[Corpus]:
    return [subject] if isinstance(subject, Corpus) else list(subject.corpora.defer("roster"))


def _datasets(name: str) -> QuerySet[Dataset]:
    stem, at, version = name.partition("@")
    datasets = Dataset.objects.filter(name=stem)
    return datasets.filter(version=int(version) if version.isdecimal() else 0) if at else datasets


def _some(rows: QuerySet[Corpus] | QuerySet[Dataset]) -> list[str]:
    return list(rows.order_by("name").values_list("name", flat=True).distinct()[:20])


def _missing(kind: str, name: str, known: list[str], maker: str) -> VoxloomError:
    remedy = f"name one of: {', '.join(known)}" if known else f"make one with {maker}"
    return VoxloomError(f"there is no {kind} named {name!r}; {remedy}")
