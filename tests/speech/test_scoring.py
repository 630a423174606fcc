import itertools

import jiwer
import meeteval
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from voxloom.speech.intervals import paired_bootstrap
from voxloom.speech.scoring import (
    Said,
    Scorer,
    align,
    character_errors,
    cp_errors,
    normaliser_named,
    sc_errors,
    word_errors,
)
from voxloom.speech.scoring.conventions import convention_errors

texts = st.lists(st.sampled_from(["a", "b", "cat", "sat", "čaj", "안녕", "97"]), max_size=8).map(" ".join)
speeches = st.lists(
    st.builds(
        lambda text, who, start, length: Said(text, who, start, start + length),
        texts,
        st.sampled_from("xyz"),
        st.integers(0, 20),
        st.integers(0, 5),
    ),
    min_size=1,
    max_size=6,
)


def seglst(said):
    return meeteval.io.SegLST(
        [{"session_id": "s", "words": t, "speaker": w, "start_time": s, "end_time": e} for t, w, s, e in said]
    )


@given(texts.filter(bool), texts)
def test_wer_and_cer_have_jiwers_counts(reference, hypothesis):
    for ours, theirs in ((word_errors, jiwer.process_words), (character_errors, jiwer.process_characters)):
        counts, expected = ours(reference, hypothesis), theirs(reference, hypothesis)
        assert (counts.substitutions, counts.deletions, counts.insertions) == (
            expected.substitutions,
            expected.deletions,
            expected.insertions,
        )
        assert counts.length == expected.hits + expected.substitutions + expected.deletions


@given(texts, texts)
def test_an_alignment_holds_both_texts_and_the_errors(reference, hypothesis):
    steps = align(reference.split(), hypothesis.split())
    assert [" ".join(filter(None, (step[side] for step in steps))) for side in (1, 2)] == [reference, hypothesis]
    assert sum(step.kind != "correct" for step in steps) == word_errors(reference, hypothesis).errors


@settings(max_examples=150)
@given(speeches, speeches)
def test_the_meeting_metrics_have_meetevals_counts(reference, hypothesis):
    theirs = {
        "cpwer": meeteval.wer.cp_word_error_rate(seglst(reference), seglst(hypothesis)),
        "orcwer": meeteval.wer.orc_word_error_rate(seglst(reference), seglst(hypothesis)),
        "tcpwer": meeteval.wer.wer.time_constrained.time_constrained_minimum_permutation_word_error_rate(
            seglst(reference), seglst(hypothesis), collar=2
        ),
    }
    for metric, expected in theirs.items():
        counts, streams = Scorer(collar_s=2).score(metric, reference, hypothesis)
        assert (counts.errors, counts.length) == (expected.errors, expected.length), metric
        assert sum(step.kind != "correct" for stream in streams for step in stream.aligned()) == counts.errors, metric


@given(speeches, speeches)
def test_cpcer_is_meetevals_cpwer_on_characters(reference, hypothesis):
    def spelled(said):
        return seglst([part._replace(text=" ".join(part.text)) for part in said])

    expected = meeteval.wer.cp_word_error_rate(spelled(reference), spelled(hypothesis))
    counts = Scorer(spaces=False).score("cpcer", reference, hypothesis).counts
    assert (counts.errors, counts.length) == (expected.errors, expected.length)


@given(st.lists(texts, max_size=4), st.lists(texts, min_size=1, max_size=5))
def test_scwer_is_the_best_of_every_order(reference, pieces):
    best = min(word_errors(" ".join(reference), " ".join(order)).errors for order in itertools.permutations(pieces))
    assert sc_errors(" <sc> ".join(reference), "<sc>".join(pieces)).errors == best


def test_scwer_is_not_cpwer_and_copes_with_many_changes():
    assert (
        cp_errors(["the cat", "sat on"], ["the cat sat", "on"]).rate,
        sc_errors("the cat <sc> sat on", "the cat sat <sc> on").rate,
    ) == (0.5, 0)
    pieces = [f"one{n} two{n}" for n in range(30)]
    swapped = [pieces[n ^ 1] for n in range(30)]
    assert sc_errors(" <sc> ".join(pieces), " <sc> ".join(swapped)).errors == 0


def test_an_empty_reference_has_insertions_and_no_rate_and_a_no_break_space_is_a_space():
    assert word_errors("", "a b").report() == {
        "errors": 2,
        "length": 0,
        "rate": None,
        "substitutions": 0,
        "deletions": 0,
        "insertions": 2,
    }
    assert word_errors("a\u00a0b", "a b").errors == character_errors("a\u00a0b", "a  b").errors == 0


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("basic", "हिंदी, ठीक है। สวัสดี", "हिंदी ठीक है สวัสดี"),
        ("basic@1", "It’s <unk> [noise] WELL-known.<sc>2.5%!", "it's well known <sc> 2.5"),
        ("english", "Mr. Smith’s colour <sc> twenty-one", "mister smith is color <sc> 21"),
        ("none", "As It Is.", "As It Is."),
    ],
)
def test_a_normaliser_keeps_marks_and_changes_of_speaker(name, before, after):
    assert normaliser_named(name)(before) == after


@pytest.mark.parametrize(
    ("reference", "hypothesis", "spelling"),
    [
        ("in twenty twenty four", "in 2024", 3),
        ("two thousand twenty four", "2024", 4),
        ("every one sat", "everyone sat", 2),
        ("in twenty twenty four", "in 2025", 0),
        ("a cat sat", "a hat", 0),
    ],
)
def test_spelling_conventions_are_told_from_errors(reference, hypothesis, spelling):
    assert convention_errors(align(reference.split(), hypothesis.split()), "en") == spelling


@pytest.mark.parametrize("speakers", [6, 30])
def test_the_interval_covers_the_true_difference_when_speakers_differ(speakers):
    random, covered = np.random.default_rng(speakers), 0
    for _ in range(200):
        lengths, rates = random.integers(200, 600, speakers), random.uniform(0.15, 0.4, speakers)
        first, second = (
            random.binomial(lengths, rates),
            random.binomial(lengths, (rates + random.normal(-0.02, 0.03, speakers)).clip(0)),
        )
        low, high = paired_bootstrap(list(zip(first, second, lengths, strict=True))).absolute
        covered += low <= -0.02 <= high
    assert 0.89 <= covered / 200 <= 0.99
