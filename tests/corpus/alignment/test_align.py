import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus.alignment import slopal
from corpus.alignment.align import align
from corpus.alignment.report import make_report
from corpus.alignment.scores import Limits, Reason
from corpus.alignment.script import TurnText
from tests.corpus.alignment.scene import aligned, draft_of, kept_text, sentences
from voxloom.speech.spans import MAX_CLIP, Span, to_samples, to_seconds

A, B, C, D = (sentences(12, seed) for seed in range(4))


def test_segments_are_long_end_with_sentences_and_hold_one_speaker():
    result = aligned(A + B, A, B)
    assert kept_text(result) == " ".join(A + B)
    assert all(segment.text.endswith(".") for segment in result.segments)
    assert all(segment.text in " ".join((A, B)[segment.speaker]) for segment in result.segments)
    assert to_samples(18) < sum(s.span.length for s in result.segments) / len(result.segments) <= MAX_CLIP


@settings(max_examples=60)
@given(st.lists(st.sampled_from(["both", "both", "spoken", "written"]), max_size=25), st.integers(9, 999))
def test_exactly_what_is_both_spoken_and_written_is_kept(fates, seed):
    fates = ["both"] * 15 + fates
    lines = list(zip(sentences(len(fates), seed), fates, strict=True))
    result = aligned([s for s, fate in lines if fate != "written"], [s for s, fate in lines if fate != "spoken"])
    assert kept_text(result) == " ".join(s for s, fate in lines if fate == "both")
    assert all(segment.heard == segment.text and segment.span.length <= MAX_CLIP for segment in result.segments)
    assert all(one.span.end <= other.span.start for one, other in itertools.pairwise(result.segments))


@pytest.mark.parametrize("longer", ["text", "speech"])
def test_a_vast_gap_on_either_side_does_no_harm(longer):
    padded = sentences(900, 7) + A + sentences(900, 8) + B + sentences(900, 9)
    result = aligned(A + B, padded) if longer == "text" else aligned(padded, A + B)
    assert kept_text(result) == " ".join(A + B)


def test_items_printed_out_of_order_are_found():
    result = aligned(A + B + C + D, D, A, C, B)
    assert kept_text(result) == " ".join(A + B + C + D)
    assert [speaker for speaker, _ in itertools.groupby(segment.speaker for segment in result.segments)] == [1, 3, 2, 0]


def test_a_repeated_formula_goes_to_the_occurrence_that_was_spoken():
    formula = ["Thank you very much and the floor is now open to members."]
    result = aligned(A + formula + B, formula, C, A, formula, B, formula, D)
    assert [segment.turn for segment in result.segments if segment.text == formula[0]] == [3]


def test_a_sitting_in_which_no_phrase_is_rare_is_still_matched():
    assert kept_text(aligned(A * 30, *[A] * 30)) == " ".join(A * 30)


def test_a_stenographers_small_edits_are_no_break():
    written = ["We paid 1,250 pounds for 3 very old boats in 1899.", "Nobody on board was hurt."]
    spoken = [
        "We paid one thousand two hundred and fifty pounds for um three old boats in eighteen ninety nine.",
        "No one on board was heard.",
    ]
    (segment,) = aligned(spoken, written).segments
    assert (segment.text, segment.objection) == (" ".join(written), None)


def test_a_bracket_is_kept_only_if_it_was_read_aloud():
    written = ["We turn to the bill (print number twelve) on harbour dues. (Applause.)"]
    result = aligned([*A, "We turn to the bill print number twelve on harbour dues.", *B], A + written + B)
    assert "the bill (print number twelve) on harbour dues. " + B[0] in kept_text(result)


def test_a_script_without_spaces_is_cut_between_its_characters():
    lines = [
        "今天我们讨论港口的新时间表。",
        "早上的船对学生来说太早了。",
        "这一句话没有人说过。",
        "我们星期一给县政府写信。",
    ]
    spoken = [" ".join(line[:-2]) + " " + line[-2:] for line in lines if "没有人" not in line]
    result = aligned(spoken, ["".join(lines)], language="zh")
    assert [segment.text for segment in result.segments] == [lines[0] + lines[1], lines[3]]


def test_no_segment_crosses_from_one_recording_to_the_next():
    drafts = [draft_of(A[:5]), draft_of(C), draft_of(A[5:])]
    result = align(drafts, [TurnText(" ".join(A))], "en")
    assert " ".join(segment.text for segment in result.segments if segment.recording == 0) == " ".join(A[:5])
    assert (kept_text(result), result.unmatched) == (" ".join(A), [1])


def test_another_sitting_that_shares_the_chairs_formulas_yields_nothing():
    result = aligned(A[:2] + B + A[2:3] + C, A[:2] + D + A[2:3])
    assert (result.belongs, result.segments) == (False, [])


def test_the_same_phrases_in_another_order_are_another_sitting_unless_the_recordings_are_shuffled():
    items = [sentences(3, seed) for seed in range(10, 22)]
    assert not aligned([line for item in reversed(items) for line in item], *items).belongs
    result = align([draft_of(item) for item in reversed(items)], [TurnText(" ".join(item)) for item in items], "en")
    assert [segment.turn for segment in result.segments] == list(reversed(range(12)))


WORDS = st.lists(st.sampled_from(["one", "Two.", "three,", "four", "1999", "-", "好", "(five)"]), max_size=40)


@settings(max_examples=300)
@given(
    st.lists(WORDS, min_size=1, max_size=3),
    st.lists(WORDS, min_size=1, max_size=3),
    st.sampled_from(["global", "slopal"]),
)
def test_any_input_gives_segments_that_are_in_bounds_and_apart(spoken, written, matcher):
    drafts = [draft_of(" ".join(words).split(".")) for words in spoken]
    result = align(drafts, [TurnText(" ".join(words)) for words in written], "en", matcher=matcher)
    for index, draft in enumerate(drafts):
        edges = [edge for segment in result.segments if segment.recording == index for edge in segment.span]
        assert [0, *edges, draft.activity.length] == sorted([0, *edges, draft.activity.length])
    words = [word for segment in result.segments for word in segment.words]
    assert len(words) == len(set(words))


def test_new_segments_are_cut_around_a_curated_one():
    words = draft_of(A).words
    first = len(" ".join(A[:5]).split())
    curated = Span(words[first].start - 3000, words[first + len(A[5].split()) - 1].end + 3000)
    result = aligned(A, A, curated=[[curated]])
    assert kept_text(result) == " ".join(A[:5] + A[6:])
    assert all(s.span.end <= curated.start or curated.end <= s.span.start for s in result.segments)


def test_a_rejected_segment_stays_with_its_reason():
    result = aligned([sentence.replace("a", "o") for sentence in A], A, limits=Limits(max_cer=0.01))
    assert {segment.objection for segment in result.segments} == {Reason.HIGH_CER}


def test_the_report_accounts_for_every_word_and_second():
    spoken = A + C[:3] + B
    length = draft_of(spoken).activity.length
    report = make_report(aligned(spoken, A + D, B), ["first", "second"], samples=length)
    counts = [len(" ".join(part).split()) for part in (A + B, D)]
    assert (report["kept_words"], report["lost_words"]) == (counts[0], {"not_spoken": counts[1]})
    assert report["kept_s"] + sum(report["lost_s"].values()) == pytest.approx(to_seconds(length), abs=0.05)
    assert report["lost_s"]["not_written"] == pytest.approx(to_seconds(draft_of(C[:3]).activity.length), abs=1)
    assert {row["speaker"]: row["lost_words"] for row in report["speakers"]} == {
        "first": {"not_spoken": counts[1]},
        "second": {},
    }


def test_the_published_rule_follows_close_text_and_stalls_at_a_long_gap():
    result = aligned(A + B, A + C + B, matcher="slopal", limits=slopal.LIMITS)
    assert kept_text(result) == " ".join(A).rpartition(" ")[0]
    assert max(segment.span.length for segment in result.segments) > to_samples(29)


def test_a_published_anchor_needs_three_words_of_context():
    assert list(slopal.find_anchors("a b harbor c".split(), "a b harbour c".split())) == [(2, 2)]
    assert list(slopal.find_anchors("a b harbor c".split(), "a b harbour d".split())) == []
