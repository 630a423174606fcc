from datetime import date

import pytest

from corpus.pairing.pairs import pair_folder


def pair(folder, names, listing=None):
    for name in names.split():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"x")
    if listing:
        (folder / "list.csv").write_text(listing)
    return pair_folder(folder, listing=listing and folder / "list.csv")


@pytest.mark.parametrize(
    ("names", "sessions", "unpaired"),
    [
        ("Day1.MP3 day1.docx day2.txt tape.wav", {"day1": ["Day1.MP3"], "day2": []}, ["tape.wav"]),
        ("audio/a.mp3 audio/b.mp3 text/a.txt text/b.txt", {"text/a": ["a.mp3"], "text/b": ["b.mp3"]}, []),
        (
            "s/part10.mp3 s/part2.mp3 s/tapes/x.mp3 s/record.docx",
            {"s/record": ["part2.mp3", "part10.mp3", "x.mp3"]},
            [],
        ),
        ("s/s.docx s/s.mp3 t/s.docx t/s.mp3", {"s": ["s.mp3"], "t/s": ["s.mp3"]}, []),
        ("s/a.txt s/b.txt s/tape.mp3", {"s/a": [], "s/b": []}, ["tape.mp3"]),
        ("a.doc a.docx a.mp3 ~$a.docx ._a.mp3 .git/b.txt README.txt", {"a": ["a.mp3"]}, []),
    ],
)
def test_files_are_paired_by_name_or_subfolder(tmp_path, names, sessions, unpaired):
    pairing = pair(tmp_path, names)
    assert {plan.name: [path.name for path in plan.recordings] for plan in pairing.sessions} == sessions
    assert [path.name for path in pairing.unpaired] == unpaired
    assert not any(plan.transcript.suffix == ".doc" for plan in pairing.sessions)


def test_a_listing_pairs_in_its_order_and_carries_dates_and_titles(tmp_path):
    listing = "Audio;Transcript;Date;Title;Room\ntapes\\B.mp3;x.txt;4.3.2024;Budget;7\na.mp3;x.txt\nlost.mp3;y.txt\n"
    pairing = pair(tmp_path, "tapes/a.mp3 tapes/b.mp3 x.txt y.txt y.mp3", listing)
    listed, named = pairing.sessions
    assert [path.name for path in listed.recordings] == ["b.mp3", "a.mp3"]
    assert (listed.date, listed.title, listed.attributes) == (date(2024, 3, 4), "Budget", {"Room": "7"})
    assert [path.name for path in named.recordings] == ["y.mp3"]
    assert ["line 4: 'lost.mp3'" in str(problem) for problem in pairing.problems] == [True]


def test_a_listing_cannot_reach_outside_the_folder(tmp_path):
    (tmp_path / "private.txt").write_text("secret")
    pairing = pair(tmp_path / "archive", "a.mp3", "recording,transcript\na.mp3,../private.txt\n")
    assert (pairing.sessions, len(pairing.problems)) == ([], 1)
