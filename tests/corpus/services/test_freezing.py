from datetime import date

import pytest
from django.db import transaction

from corpus.filters import SegmentFilter
from corpus.models import Cut, Dataset, Segment, Session, Speaker
from corpus.services.comparing import compare_datasets
from corpus.services.cuts import frozen_cuts
from corpus.services.people import merge_speakers
from corpus.services.reports import dataset_report
from tests.corpus.clips import conversation, export, freeze, ingest, manifest, people
from voxloom.speech.errors import VoxloomError

pytestmark = pytest.mark.django_db


def cuts(name="set"):
    return list(frozen_cuts(Dataset.objects.filter(name=name).first().cuts.all()))


def speakers_by_split(name="set"):
    found = {"train": set(), "dev": set(), "test": set()}
    for cut in cuts(name):
        found[cut.split].update(cut.texts_by_speaker)
    return found


def test_by_default_no_speaker_is_in_two_splits(voices):
    freeze()
    assert [len(speakers) for speakers in speakers_by_split().values()] == [10, 1, 1]


def test_the_digest_follows_the_recipe_and_seed_and_not_the_row_ids(voices, tmp_path):
    digest = freeze()["digest"]
    lines = (tmp_path / "voices" / "manifest.jsonl").read_text().splitlines()
    (tmp_path / "voices" / "other.jsonl").write_text("\n".join(reversed(lines)))
    ingest(tmp_path / "voices" / "other.jsonl", "again")
    assert freeze("same", corpus=["again"])["digest"] == digest != freeze("seeded", seed=1)["digest"]


def test_a_dataset_never_changes_and_an_edit_makes_a_version(voices):
    first, before = freeze(), cuts()
    assert freeze() == first | {"is_new": False}
    Segment.objects.filter(text="words 0").update(text="mended")
    Segment.objects.filter(text="words 1").update(verdict="rejected")
    assert cuts() == before
    assert freeze()["version"] == 2
    report = compare_datasets(*Dataset.objects.order_by("version"))
    assert {name: effect["rows"] for name, effect in report["cuts"].items() if effect["rows"]} == {
        "removed": 1,
        "text_changed": 1,
    }
    for forbidden in (
        lambda: Cut.objects.update(split="train"),
        Cut.objects.all().delete,
        lambda: Dataset.objects.update(digest=""),
    ):
        with pytest.raises(Exception, match="pgtrigger"), transaction.atomic():
            forbidden()


def test_a_version_can_keep_the_splits_of_another_and_says_when_it_does_not(voices, tmp_path):
    freeze(dev=0.25, test=0.25)
    before = speakers_by_split()
    newcomers = [{"speaker": f"new{number}"} for number in range(12) for _ in range(3)]
    ingest(manifest(tmp_path / "more", newcomers, first=100))
    assert "--splits-from set@1 keeps them there" in " ".join(freeze(dev=0.25, test=0.25, seed=1)["notes"])
    assert "another split" not in " ".join(freeze(dev=0.25, test=0.25, seed=1, splits_from="set@1")["notes"])
    assert all(before[split] < speakers for split, speakers in speakers_by_split().items())
    assert [len(speakers) for speakers in speakers_by_split().values()] == [12, 6, 6]


def test_a_split_that_is_far_from_its_share_is_noted(tmp_path):
    ingest(manifest(tmp_path, people(3)))
    assert "The test split has 33% of the hours, not 10%" in " ".join(freeze()["notes"])


@pytest.mark.parametrize("seed", range(3))
def test_balancing_gives_dev_and_test_each_gender(voices, seed):
    freeze(balance=["gender"], seed=seed, dev=0.17, test=0.17)
    for split in ("dev", "test"):
        assert sorted(Speaker.objects.filter(name__in=speakers_by_split()[split]).values_list("gender", flat=True)) == [
            "female",
            "male",
        ]


def test_one_speaker_cannot_be_split_unless_that_is_asked_for(tmp_path):
    ingest(manifest(tmp_path, people(1, 10)))
    with pytest.raises(VoxloomError, match="it cannot be split"):
        freeze()
    assert "Speakers in more than one split: 1" in freeze(split_by="segment")["notes"][0]


def test_people_who_speak_over_each_other_stay_in_one_split(talk):
    freeze(corpus=["talk"])
    assert sorted(map(sorted, speakers_by_split().values())) == [[], ["ann", "bob"], ["cat"]]


def test_a_sources_splits_that_share_a_speaker_are_refused_with_the_rows(tmp_path):
    ingest(
        manifest(
            tmp_path,
            [{"speaker": who, "split": split} for who, split in [("a", "train"), ("b", "train"), ("a", "test")]],
        )
    )
    with pytest.raises(VoxloomError, match=r"clip0 \(train; segment \d+\) and clip2 \(test.*share the speaker a"):
        freeze(split_by="source")
    assert not Dataset.objects.exists()
    assert freeze(split_by="source", share_speakers=True)["cuts"] == 3
    freeze(split_by="source", drop_leaks=True)
    assert speakers_by_split() == {"train": {"b"}, "dev": set(), "test": {"a"}}


@pytest.mark.parametrize("shared", ["audio", "speaker", "lineage", "merge"])
def test_leaks_are_found_across_corpora(tmp_path, shared):
    ingest(manifest(tmp_path / "a", [{"speaker": "tested"}]), "held")
    freeze("bench", corpus=["held"], benchmark=True)
    rows = [
        {"speaker": "tested" if shared in {"speaker", "merge"} else "other"},
        {"speaker": "clean"},
        {"speaker": "alias"},
    ]
    ingest(manifest(tmp_path / "b", rows, first=0 if shared == "audio" else 5))
    if shared == "lineage":
        Segment.objects.get(speaker__name="other").derived_from.add(Segment.objects.get(corpus__name="held"))
    if shared == "merge":
        merge_speakers(
            Speaker.objects.get(name="alias"), [Speaker.objects.get(name="tested", corpus__name="voices").pk]
        )
    with pytest.raises(VoxloomError, match=f"leaks, in {1 + (shared == 'merge')} of"):
        freeze(include=["bench"], dev=0, test=0)


def test_datasets_combine_and_keep_their_splits(voices, talk):
    freeze("clips")
    freeze("bench", corpus=["talk"], benchmark=True)
    freeze("both", corpus=[], include=["clips", "bench@1", "clips"])
    assert speakers_by_split("both")["test"] == speakers_by_split("clips")["test"] | {"ann", "bob", "cat"}
    assert len(cuts("both")) == len(cuts("clips")) + len(cuts("bench"))


def test_rules_run_in_order_and_the_preview_stores_nothing(tmp_path):
    texts = ["[noise]", "It's 21, <unk> Café!", "naïve", "plain"]
    ingest(manifest(tmp_path, [{"text": text} for text in texts]))
    rules = ["tags", "numerals", "lower", "punctuation", "replace:/é/e/", "alphabet:a-z'"]
    preview = freeze(rule=rules, dev=0, test=0, dry_run=True)
    assert [(rule["changes"]["rows"], rule["drops"]["rows"]) for rule in preview["rules"]] == [
        (1, 1),
        *[(1, 0)] * 4,
        (0, 1),
    ]
    assert (preview["rules"][0]["drops"]["hours"], Dataset.objects.count()) == (round(1 / 3600, 4), 0)
    assert freeze(rule=rules, dev=0, test=0)["digest"] == preview["digest"]
    said = [(cut.text, cut.supervisions[0].source_text) for cut in cuts()]
    assert said == [("it's twenty one cafe", texts[1]), ("plain", None)]
    assert list(Segment.objects.values_list("text", flat=True)) == texts


def test_windows_end_where_nobody_speaks_and_carry_both_references(talk):
    freeze(corpus=["talk"], windows=True, benchmark=True)
    first, second = cuts()
    assert (first.offset, first.length, second.offset) == (16000, 14 * 16000, 28 * 16000)
    assert first.text == "good evening all <sc> hello there <sc> the first item is the fair"
    assert first.texts_by_speaker == {"ann": "good evening all the first item is the fair", "bob": "hello there"}


def test_a_window_holds_no_speech_that_is_not_in_its_text(talk):
    Segment.objects.filter(text__in=["hello there", "is the fair"]).update(verdict="rejected")
    report = freeze(corpus=["talk"], windows=True, dev=0, test=0)
    assert [cut.text for cut in cuts()] == ["the first item", "I object <sc> noted"]
    assert "overlap speech that is not selected: 1" in report["notes"][0]


def test_a_window_does_not_bridge_speech_that_the_transcript_lacks(built):
    freeze(corpus=["garden"], windows=True, dev=0, test=0)
    (lost,) = [
        loss["span"] for loss in Session.objects.get().alignments.get().losses if loss["reason"] == "not_written"
    ]
    assert any(len(cut.supervisions) > 1 for cut in cuts())
    assert not [cut for cut in cuts() if cut.offset < sum(lost) / 2 < cut.offset + cut.length]


def test_a_benchmark_is_whole_and_test_only(tmp_path):
    ingest(conversation(tmp_path, [("a", 0, 20, "long"), ("b", 19, 45, "overlap"), ("a", 59, 60, "[noise]")]))
    assert freeze(benchmark=True, windows=True, window_seconds=10, rule=["tags"])["splits"].keys() == {"test"}
    assert [cut.text for cut in cuts()] == ["long <sc> overlap", ""]
    with pytest.raises(ValueError, match="frozen whole"):
        freeze(benchmark=True, max_seconds=5)
    with pytest.raises(VoxloomError, match="frozen whole"):
        freeze(benchmark=True, rule=["drop:long"])


def test_a_test_split_that_nobody_reviewed_is_marked(built):
    assert freeze(corpus=["garden"])["test_is_machine_chosen"]
    Segment.objects.update(verdict="accepted")
    assert not freeze(corpus=["garden"])["test_is_machine_chosen"]


def test_a_filter_that_splits_an_age_band_says_so(tmp_path):
    ingest(manifest(tmp_path, [{"speaker": age, "age": age} for age in ("sixties", "seventies", "eighties", "77")]))
    report = freeze(min_age=75, dev=0, test=0)
    assert speakers_by_split()["train"] == {"eighties", "77"}
    assert "split the age band 70-79" in report["notes"][0]
    assert freeze(min_age=70, dev=0, test=0)["notes"] == []


def test_age_is_that_at_the_time_of_recording(talk):
    Speaker.objects.filter(name="ann").update(birth_year=1940)
    for year, count, is_split in ((2005, 0, False), (2010, 0, True), (2011, 3, False)):
        Session.objects.update(date=date(year, 6, 1))
        chosen = SegmentFilter(min_age=70)
        assert (chosen.narrow(Segment.objects.all()).count(), bool(chosen.cautions())) == (count, is_split)


def test_withdrawn_consent_wins_over_freezing(talk, tmp_path):
    freeze(corpus=["talk"], benchmark=True)
    Speaker.objects.filter(name="bob").update(consent_withdrawn=True)
    report = export("set", "nemo", tmp_path / "out").report
    assert (report["segments"], report["withheld"]) == (3, 3)
    assert "good evening" not in (tmp_path / "out" / "test" / "manifest.jsonl").read_text()
    assert dataset_report(Dataset.objects.get())["has_lost_consent"]


@pytest.mark.parametrize(
    ("options", "cause"), [({"not_speaker": ["p99"]}, "has the name or id"), ({"min_seconds": 9}, "no usable")]
)
def test_a_selection_that_is_surely_a_mistake_is_refused(voices, options, cause):
    with pytest.raises(VoxloomError, match=cause):
        freeze(**options)
