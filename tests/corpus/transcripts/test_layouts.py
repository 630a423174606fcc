import pytest

from corpus.transcripts.paragraph import from_runs
from corpus.transcripts.roster import Flag, Member, Roster
from corpus.transcripts.turns import split_into_turns

SPEECH = "I have read the report, and I would like to say a few words about it."


def turns(*lines, roster=None):
    """A line may start with `style|`, and has bold text between asterisks."""
    paragraphs = []
    for line in lines:
        style, _, text = line.rpartition("|")
        paragraphs += from_runs([(part, i % 2 == 1) for i, part in enumerate(text.split("*"))], style=style)
    return split_into_turns(paragraphs, roster or Roster()).turns


def speakers(*lines, **options):
    return [turn.speaker for turn in turns(*lines, **options)]


@pytest.mark.parametrize(
    ("label", "speaker", "role"),
    [
        ("*J. Novák, poslanec:* {}", "J. Novák", "poslanec"),
        ("*J. Novák, poslanec*: {}", "J. Novák", "poslanec"),
        ("*J.* *Novák*, poslanec: {}", "J. Novák", "poslanec"),
        ("*J.\u00a0No\u00advák, poslanec:*{}", "J. Novák", "poslanec"),
        ("J. Novák, minister obrany SR: {}", "J. Novák", "minister obrany SR"),
        ("*Novák, Ján, poslanec*\n{}", "Novák, Ján", "poslanec"),
        ("Novák, Ján, poslanec\n{}", "Novák, Ján", "poslanec"),
        ("*Van der Berg, A., Member*\n{}", "Van der Berg, A.", "Member"),
        ("Predseda NR SR J. Novák:\n{}", "J. Novák", "Predseda NR SR"),
        ("*Anna Keller* (SPD): {}", "Anna Keller", "SPD"),
        ("*Anna Keller (PPE).* – {}", "Anna Keller", "PPE"),
        ("*John F. Keller, Senator:* {}", "John F. Keller", "Senator"),
        ("[00:12:05] J. Novák, guest: {}", "J. Novák", "guest"),
        ("*И. Петров, депутат:* {}", "И. Петров", "депутат"),
    ],
)
def test_each_layout_gives_speaker_role_and_speech(label, speaker, role):
    found = turns("*Second day of the 12th sitting*", *[label.format(SPEECH)] * 2)
    assert [(turn.speaker, turn.role, turn.text) for turn in found] == [(speaker, role, SPEECH)] * 2


@pytest.mark.parametrize(
    "names",
    [
        ("Alice", "Bob"),
        ("INTERVIEWER", "GUEST"),
        ("Speaker 1", "Speaker 2"),
        ("Q", "A"),
        ("김철수", "이영희"),
        ("主席", "王明"),
    ],
)
def test_a_plain_dialogue_needs_no_initials(names):
    assert speakers(*(f"{name}: {SPEECH}" for name in names * 2)) == list(names * 2)


def test_a_paragraph_style_marks_labels_but_not_speech_set_in_it():
    labels = ["The chair", "Ana Puig i Vila", "The chair", "The clerk (Pau Roca)"]
    lines = [line for label in labels for line in (f"Who|{label}", f"Text|{SPEECH}")]
    found = turns("Title|*Budget debate*", *lines, f"Who|{SPEECH} {SPEECH}", "Title|*Water Bill*", f"Text|{SPEECH}")
    assert [turn.speaker for turn in found] == labels
    assert [turn.lookup.flag for turn in found] == [Flag.ROLE_ONLY, None, Flag.ROLE_ONLY, None]


def test_a_bare_role_means_the_person_who_had_it_earlier():
    found = turns(f"*The clerk (Pau Roca):* {SPEECH}", f"*Ana Puig:* {SPEECH}", f"*The clerk:* {SPEECH}")
    assert [turn.name for turn in found] == ["Pau Roca", "Ana Puig", "Pau Roca"]


def test_bold_headings_and_plain_asides_are_no_labels():
    found = turns(
        f"*A. Lind, chair:* {SPEECH}",
        "*Harbour Dues Bill*",
        "*Statement by B. Moss*",
        f"Reason: {SPEECH}",
        f"*B. Moss, member:* {SPEECH} We turn to",
        "*the bill on ferries.*",
        "*Item 4: Fuel*",
        f"*A. Lind, chair:* {SPEECH}",
    )
    assert [turn.speaker for turn in found] == ["A. Lind", "B. Moss", "A. Lind"]
    assert [note.text for note in found[0].notes] == ["Harbour Dues Bill", "Statement by B. Moss"]
    assert found[1].text.endswith("We turn to\nthe bill on ferries.")


@pytest.mark.parametrize("vote", ["{}: Yes.", "*{}:* No."])
def test_a_roll_call_stays_in_the_chairs_turn(vote):
    votes = [vote.format(name) for name in ("B. Moss", "C. Dale", "D. Frost", "E. Gray", "F. Hill")]
    assert speakers(
        f"*B. Moss, member:* {SPEECH}", f"*A. Lind, chair:* {SPEECH}", *votes, "*A. Lind, chair:* Carried."
    ) == ["B. Moss", "A. Lind", "A. Lind"]


def test_a_label_that_lost_its_bold_is_still_found():
    lines = f"*A. Lind, chair:* {SPEECH}", f"B. Moss, member: {SPEECH}", f"*A. Lind, chair:* {SPEECH}"
    assert speakers(*lines) == ["A. Lind", "B. Moss", "A. Lind"]


@pytest.mark.parametrize(
    "odd", ["*B. Moss, member* {}", "*B. Moss, member: The Harbour Bill.*", "(Applause.) *B. Moss, member:* {}"]
)
def test_a_label_that_was_typed_carelessly_is_still_found(odd):
    lines = f"*A. Lind, chair:* {SPEECH}", odd.format(SPEECH), f"*A. Lind, chair:* {SPEECH}"
    assert speakers(*lines) == ["A. Lind", "B. Moss", "A. Lind"]


@pytest.mark.parametrize("bold", ["*", ""])
def test_a_role_before_a_whole_name_is_told_from_it_by_the_roster(bold):
    labels = ["Poslanec Jan Novák", "Ministr pro místní rozvoj Petr Malý", "Poslankyně Eva Černá", "Poslanec Jan Novák"]
    lines = [line for label in labels for line in (f"{bold}{label}:{bold} {SPEECH}", SPEECH)]
    assert speakers(*lines) == labels
    found = turns(*lines, roster=Roster([Member("Jan Novák"), Member("Petr Malý")]))
    assert [(turn.speaker, turn.role) for turn in found[:2]] == [
        ("Jan Novák", "Poslanec"),
        ("Petr Malý", "Ministr pro místní rozvoj"),
    ]
    assert found[2].lookup.flag == Flag.UNKNOWN


def test_a_book_has_no_speakers_and_keeps_its_asides():
    chapter = [f"He said: {SPEECH}", "The king (who was vain) agreed. [Illustration]", *[SPEECH] * 20]
    (turn,) = turns("Title: Two Tales", "Author: Ann Lind", "*The Old Mill*", *chapter, "*The Red Door*", *chapter)
    assert turn.speaker == ""
    assert "The Red Door" in turn.text
    assert "The king (who was vain) agreed.\n" in turn.text


@pytest.mark.parametrize(
    ("printed", "speech", "notes"),
    [
        ("Thanks. (Applause.) Next.", "Thanks. Next.", ["(Applause.)"]),
        ("Our guest (applause), welcome.", "Our guest, welcome.", ["(applause)"]),
        ("Yes. [Noise (loud).] No.", "Yes. No.", ["[Noise (loud).]"]),
        ("Yes. /Potlesk./ No.", "Yes. No.", ["/Potlesk./"]),
        ("Yes. // Potlesk // No.", "Yes. No.", ["// Potlesk //"]),
        ("Thanks. (Applause. Now point a) and b) follow.", "Thanks. Now point a) and b) follow.", ["(Applause."]),
        (
            "Law 321/2002 and/or 5/2004, under (3) and c) of it.",
            "Law 321/2002 and/or 5/2004, under (3) and c) of it.",
            [],
        ),
    ],
)
def test_stage_notes_are_set_apart(printed, speech, notes):
    (turn,) = turns(f"*A. Lind, chair:* {printed}")
    assert (turn.text, [note.text for note in turn.notes]) == (speech, notes)


@pytest.mark.parametrize(
    ("name", "member", "flag", "candidates"),
    [
        ("P. Kováč", "Peter Kováč", None, []),
        ("KOVÁČ, Peter", "Peter Kováč", None, []),
        ("Ján Hraško", "Ján Hraško", None, []),
        ("J. Hraško", None, Flag.AMBIGUOUS, ["Ján Hraško", "Jozef Hraško"]),
        ("P. Kovác", None, Flag.MISPRINT, ["Peter Kováč"]),
        ("M. Kováč", None, Flag.UNKNOWN, []),
        ("K. Peter", None, Flag.UNKNOWN, []),
    ],
)
def test_a_name_is_never_guessed(name, member, flag, candidates):
    found = Roster([Member("Peter Kováč"), Member("Ján Hraško"), Member("Jozef Hraško")]).look_up(name)
    assert (found.member and found.member.name, found.flag, [m.name for m in found.candidates]) == (
        member,
        flag,
        candidates,
    )
