import itertools
import json
from pathlib import Path

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.formats.reading import Reading
from simulation.timing.files import read_corpora
from simulation.timing.measuring import TARGETS, Timing, shape_of
from simulation.timing.profile import fit_profile
from simulation.timing.tilt import CELL_S, least_norm_theta, phi_of
from tests.simulation.cast import BASE, PROFILE
from voxloom.speech.errors import VoxloomError

PAPERS_BOX = [(-1.37, 1.0), (-1.92, 4.19), (-6.65, 1.61), (-1.85, 10.84)]
THETAS = st.tuples(*(st.floats(*bounds) for bounds in PROFILE.theta_box))
TALK = [("a", 0, 2), ("a", 2.2, 4), ("b", 1, 1.5), ("b", 3.5, 6), ("b", 7, 8), ("a", 8, 9), ("b", 10.5, 11)]


def timings(*paths):
    found = {}
    for name, recordings in read_corpora(paths, Reading(Path())).items():
        found[name] = Timing()
        for spoken in recordings.values():
            found[name].add(spoken)
    return found


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("ami-dev-test.rttm", [34, 8333, 0.430, 1.275, 1.065]),
        ("primock57.rttm", [57, 4864, 0.340, 0.601, 0.507]),
        ("voxconverse-dev.rttm", [216, 3934, 0.325, 0.597, 0.846]),
    ],
)
def test_real_corpora_have_their_published_statistics_and_need_no_database(voxloom, data, file, expected):
    report = voxloom.json("timing", data / "timing" / file)
    assert [round(report[name], 3) for name in ("recordings", "speaker_changes", *TARGETS)] == expected
    assert not (voxloom.home / "postgres").exists()


def test_a_textgrid_for_each_speaker_gives_what_the_rttm_does(data, tmp_path):
    grids = sorted((data / "timing" / "primock57").iterdir())
    names = {path.stem.rpartition("_")[0] for path in grids}
    lines = [line for line in (data / "timing" / "primock57.rttm").read_text().splitlines() if line.split()[1] in names]
    (tmp_path / "primock57.rttm").write_text("\n".join(lines))
    wanted = timings(tmp_path)["primock57"].statistics()
    for given_paths in (grids, [grids[0].parent]):
        assert timings(*given_paths)["primock57"].statistics() == pytest.approx(wanted, rel=1e-3)


def test_the_shipped_profile_is_what_the_three_corpora_give(data):
    fitted = fit_profile(timings(*sorted((data / "timing").glob("*.rttm"))))
    assert fitted.base.divergence_from(BASE) < 1e-5
    assert np.allclose(fitted.theta_box, PROFILE.theta_box, atol=0.01)
    assert msgspec.json.decode(msgspec.json.encode(fitted), type=type(fitted)).habit == pytest.approx(
        PROFILE.habit, abs=0.005
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "t.rttm",
            ";; a\nSPKR-INFO t 1 <NA> <NA> <NA> unknown a\n"
            + "".join(f"SPEAKER t 1 {s} {e - s:.2f} <NA> <NA> {w} <NA> <NA>\n" for w, s, e in TALK),
        ),
        (
            "t.txt",
            "".join(f"speaker\tt\t1\t{s}\t{e - s:.2f}\t\t\tDr {w}\r\n\r\n".replace(".", ",") for w, s, e in TALK[::-1]),
        ),
        ("t.STM", "".join(f"t 1 {w} {s} {e} hello\n" for w, s, e in TALK) + "t 1 inter_segment_gap 9 10.5\n"),
        (
            "t.json",
            json.dumps([{"session_id": "t", "speaker": w, "start_time": s, "end_time": str(e)} for w, s, e in TALK]),
        ),
    ],
)
def test_each_format_gives_the_same_turns(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    (timing,) = timings(tmp_path / name).values()
    assert (timing.offsets, timing.pauses, timing.contained) == ([-500, 0, 1500], [1000], 1)
    assert (timing.overlapped_ms, timing.speech_ms) == (1000, 8500)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("SPEAKER t 1 0 1 <NA> <NA> a\nSPEAKER t 1 2", "line 2: it is not SPEAKER"),
        ("SPEAKER t 1 0 -1 <NA> <NA> a", "line 1: '-1' is not a time"),
        ("SPEAKER t 1 0 1e999 <NA> <NA> a", "line 1: it runs from"),
        ("SPEAKER t 1 0 1 <NA> <NA> <NA>", "names no speaker"),
        ("", "nobody speaks"),
    ],
)
def test_a_bad_line_refuses_its_file(tmp_path, text, cause):
    (tmp_path / "t.rttm").write_text(text)
    with pytest.raises(VoxloomError, match=cause):
        timings(tmp_path)


@pytest.mark.parametrize("overlaps", [0, 400])
def test_a_profile_takes_no_short_gap_for_an_overlap(overlaps):
    random = np.random.default_rng(0)
    offsets = np.append(random.exponential(300, 1600), -1 - random.exponential(900, overlaps)).astype(int)
    timing = Timing(1, offsets.tolist(), [n % 9 for n in range(len(offsets))])
    fitted, measured = fit_profile({"quick": timing}).base.statistics(), timing.statistics()
    assert fitted["overlap_rate"] == pytest.approx(measured["overlap_rate"], abs=0.002)
    assert fitted["mean_gap_s"] == pytest.approx(measured["mean_gap_s"], rel=0.03)


def test_no_tilt_is_the_base():
    assert np.allclose(BASE.tilted([0, 0, 0, 0]).masses, BASE.masses)
    assert BASE.log_normaliser([0, 0, 0, 0]) == pytest.approx(0, abs=1e-12)
    assert BASE.theta_for({}) == pytest.approx([0, 0, 0, 0], abs=1e-9)


@given(THETAS, st.floats(-5, 5))
def test_equal_phi_gives_an_equal_density_and_projection_recovers_it(theta, shift):
    tilted, phi = BASE.tilted(theta), phi_of(theta)
    assert np.allclose(tilted.masses, BASE.tilted(np.add(theta, [0, shift, -shift, -shift])).masses)
    assert np.linalg.norm(least_norm_theta(phi)) <= np.linalg.norm(theta) + 1e-9
    if 0.002 < tilted.statistics()["overlap_rate"] < 0.998:
        assert phi_of(BASE.projection_of(tilted)) == pytest.approx(phi, abs=1e-5)


@pytest.mark.parametrize("box", [PROFILE.theta_box, PAPERS_BOX, [(-1000, 1000)] * 4])
def test_the_density_integrates_to_one_and_is_finite_at_every_corner(box):
    for corner in itertools.product(*box):
        tilted = BASE.tilted(corner)
        assert tilted.heights.sum() * CELL_S == pytest.approx(1)
        found = [
            *tilted.statistics().values(),
            tilted.divergence_from(BASE),
            *tilted.gaps().quantiles(np.array([0, 0.5, 1])),
        ]
        assert np.isfinite(found).all()


def test_a_projection_is_nearer_than_any_theta_around_it():
    corpus = PROFILE.corpora[1].density
    least = corpus.divergence_from(BASE.tilted(theta := BASE.projection_of(corpus)))
    steps = [*np.eye(4), *-np.eye(4)]
    assert all(corpus.divergence_from(BASE.tilted(theta + 0.02 * step)) > least for step in steps)


@given(st.floats(0.02, 0.95), st.floats(0.1, 4))
def test_samples_have_the_targets_and_the_base_keeps_what_was_not_asked(rate, gap):
    tilted = BASE.tilted(BASE.theta_for({"overlap_rate": rate, "mean_gap_s": gap}))
    sampled = shape_of(tilted.quantiles((np.arange(100_000) + 0.5) / 100_000))
    assert [sampled[name] for name in TARGETS] == pytest.approx(
        [rate, gap, BASE.statistics()["mean_overlap_s"]], rel=0.01
    )


@pytest.mark.parametrize(("name", "value"), [("overlap_rate", 1), ("mean_gap_s", 0), ("mean_overlap_s", 7)])
def test_a_target_out_of_reach_is_refused_with_the_range(name, value):
    with pytest.raises(VoxloomError, match=r"cannot be reached with this profile; ask for [\d.]+ to [\d.]+"):
        BASE.theta_for({name: value})
