import itertools
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simulation.conversations.aiming import aim
from simulation.conversations.utterances import MARGIN, Sounding, utterances_of
from simulation.conversations.windows import Noise
from simulation.timing.measuring import TARGETS, Timing
from tests.simulation.cast import PROFILE, company, staging
from voxloom.speech.cuts import Cut, Source, Supervision, Track
from voxloom.speech.drafting import DraftWord
from voxloom.speech.errors import VoxloomError
from voxloom.speech.spans import MAX_CLIP, Span, to_samples

chance = random.Random(0)
READERS = [[chance.randint(1000, 12_000) for _ in range(30)] for _ in range(10)]


def simulated(stage, people, theta=(0, 0, 0, 0)):
    timing = Timing()
    return list(stage.cuts(people, theta, name="talk", timing=timing)), timing


@settings(max_examples=150)
@given(
    st.lists(
        st.lists(st.integers(200, 2000) | st.integers(200, 29_800), min_size=1, max_size=12), min_size=8, max_size=10
    ),
    st.integers(2, 8),
    st.tuples(*[st.floats(-6, 6)] * 4),
    st.sampled_from(["tilted", "published"]),
    st.booleans(),
    st.integers(0, 99),
)
def test_no_known_fault_of_simulators_occurs(lengths, size, theta, simulator, busy, seed):
    stage = staging([size], simulator, seed, has_backchannels=busy)
    people = replace(company(lengths, 0.2), noises=[Noise(Source("hum", "hum"), Span(9, 100_000), -30)] * busy)
    cuts, timing = simulated(stage, people, theta)
    assert simulated(stage, people, theta)[0] == cuts
    assert busy or not timing.contained
    for _, grouped in itertools.groupby(cuts, key=lambda cut: cut.conversation):
        own = list(grouped)
        parts = [(part.span.shifted(cut.offset), part.speaker) for cut in own for part in cut.supervisions]
        assert len({speaker for _, speaker in parts}) == size
        for span, speaker in parts:
            others = [who for other, who in parts if other.start <= span.start < other.end]
            assert (others.count(speaker), len(others) <= 2) == (1, True)
        for before, after in itertools.pairwise(own):
            assert before.offset + before.length <= after.offset
            assert (
                before.offset + max(p.span.end for p in before.supervisions)
                < after.offset + after.supervisions[0].span.start
            )
    for cut in cuts:
        assert cut.is_simulated
        assert cut.supervisions
        assert cut.length <= MAX_CLIP
        for track, part in zip(cut.tracks, cut.supervisions, strict=False):
            who, number = map(int, part.text.split("-"))
            sound = people.speakers[who][number].span
            assert (track.source.file, part.span) == (part.text, sound.shifted(track.offset - track.span.start))
            assert 0 <= sound.start - track.span.start <= MARGIN
            assert 0 <= track.span.end - sound.end <= MARGIN
            assert track.offset >= 0
        assert sum(track.length for track in cut.tracks if track.source.file == "hum") == busy * cut.length


def test_a_mix_that_would_clip_is_turned_down():
    (cut, *_), _ = simulated(staging(), company(READERS, 0.01), (9, 0, 0, 0))
    mix = cut.render(lambda source, span: np.full(span.length, 3, np.float32))
    assert mix.max() == 1
    assert 0.2 < np.median(mix) < 0.8


@pytest.mark.parametrize("targets", [(0.4, 0.5, 0.8), (0.1, 2, 0.2), (0.7, 0.15, 1.5)])
@pytest.mark.parametrize("sizes", [[2], [3, 8]])
def test_the_turns_that_are_placed_have_the_targets(targets, sizes):
    stage, people = staging(sizes), company(READERS, 20)
    theta = aim(stage.timer, stage.blocks(people), dict(zip(TARGETS, targets, strict=True)), must_reach=True)
    found = simulated(stage, people, theta)[1].statistics()
    assert found["overlap_rate"] == pytest.approx(targets[0], abs=0.01)
    assert [found[name] for name in TARGETS[1:]] == pytest.approx(targets[1:], rel=0.05)
    assert found["hours"] == pytest.approx(20, rel=0.01)


def test_overlaps_longer_than_the_utterances_allow_are_refused_with_the_range():
    stage = staging()
    with pytest.raises(VoxloomError, match=r"--mean-overlap 2 cannot be reached with utterances.* to 0\.\d"):
        aim(stage.timer, stage.blocks(company([[1000] * 9] * 4, 1)), {"mean_overlap_s": 2}, must_reach=True)


def test_two_timings_share_their_utterances_and_levels_and_use_them_evenly():
    people, said = company(READERS, 3), []
    for theta in ((0, 0, 0, 0), (1, 0, 1, 2)):
        cuts, _ = simulated(staging(counts_speech=True), people, theta)
        said.append([(track.source.file, track.gain_db) for cut in cuts for track in cut.tracks])
    assert said[0] == said[1]
    uses = Counter(file for file, _ in said[0])
    assert (len(uses), max(uses.values()) - min(uses.values()) <= 3) == (300, True)
    assert np.ptp([gain for _, gain in said[0]]) > 6


def test_speakers_have_habits_and_backchannels_come_at_the_profiles_rate():
    people = company([[*own, 500, 700] for own in READERS], 10)
    _, timing = simulated(staging(has_backchannels=True), people)
    assert timing.statistics()["contained_per_minute"] == pytest.approx(PROFILE.contained_per_minute, rel=0.1)
    assert timing.offsets == simulated(staging(), people)[1].offsets
    pairs = [
        (a, b)
        for a, b, x, y in zip(timing.offsets, timing.offsets[2:], timing.entrants, timing.entrants[2:], strict=False)
        if x == y
    ]
    assert 0.05 < np.corrcoef(np.array(pairs).argsort(axis=0).argsort(axis=0).T)[0, 1] < 0.3


def test_a_long_source_is_split_only_at_pauses_between_words_that_were_heard():
    stretches = {"one two": (1, 8), "three four": (8.6, 15), "five six": (17, 23), "seven eight": (24, 35)}
    heard = [
        DraftWord(word, to_samples(100 + a), to_samples(100 + b))
        for text, (start, end) in stretches.items()
        for word, (a, b) in zip(text.split(), [(start, start + 1), (end - 1, end)], strict=True)
        if word != "seven"
    ]
    span = Span(to_samples(100), to_samples(136))
    cut = Cut((Track(Source("", ""), span),), (Supervision(span, " ".join(stretches)),), language="en")
    sounding = Sounding([to_samples(edge) for edges in stretches.values() for edge in edges], -20)
    found = [
        (said.label.text, said.span.start / 16_000, said.length_ms) for said in utterances_of(cut, sounding, heard)
    ]
    assert found == [("one two", 101, 7000), ("three four", 108.6, 6400), ("five six seven eight", 117, 18_000)]
    assert [said.length_ms for said in utterances_of(cut, sounding, [])] == [34_000]
