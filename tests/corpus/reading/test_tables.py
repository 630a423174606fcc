from datetime import date
from pathlib import Path

import pytest

from corpus.reading.dates import read_dates
from corpus.transcripts.roster import read_roster
from voxloom.speech.errors import BadFileError

CLEAN = "given_name,surname,sex,birth_year\nĽubica,Vaľová,F,1960\nMilan,Čič,M,1932\n"


def members(tmp_path, text, encoding="utf-8"):
    (tmp_path / "roster.csv").write_bytes(text.encode(encoding))
    return [(m.name, m.gender, m.birth_year) for m in read_roster(tmp_path / "roster.csv").members]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN + "---,---,,\n", "utf-8"),
        (CLEAN.replace(",", ";").replace("\n", "\r\n"), "cp1250"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        ("sep=;\n" + CLEAN.replace(",", ";"), "utf-8"),
        ("Members, by surname,,\n,,,\n" + CLEAN.replace("\n", ",,\n\n") + ",,,\n", "utf-8"),
        (CLEAN.replace("given_name,surname,sex,birth_year", '"First Name", LAST NAME ,Gender,Year of birth'), "utf-8"),
        (CLEAN.replace("1960", "1960.0").replace("1932", '"1,932"').replace(",F,", ",Female,"), "utf-8"),
        ("name,sex,born\nĽubica Vaľová,f,1960-03-01\nMilan Čič,m,2.1.1932\n", "utf-8"),
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    assert members(tmp_path, text, encoding) == [("Ľubica Vaľová", "female", 1960), ("Milan Čič", "male", 1932)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2\n", "no header names a column name or surname"),
        ("name\n", "lists nobody"),
        ("name,born\nAnn Lind,60\n", "line 2: '60' is no year"),
        ("name,born\nLind, Ann,1960\n", "line 2 has more cells"),
        ('name,born\n"Ann Lind,1960\nBo Moss,1970\n', "never closed"),
        pytest.param(f"name\n{'n' * 301}", "line 2: name is longer than 300 characters", id="long"),
    ],
)
def test_a_roster_that_cannot_be_followed_says_why(tmp_path, text, cause):
    with pytest.raises(BadFileError, match=cause):
        members(tmp_path, text)


def test_a_table_past_its_rows_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("corpus.reading.tables.MOST_ROWS", 1)
    with pytest.raises(BadFileError, match="more than 1 rows"):
        members(tmp_path, CLEAN)


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-04",
        "2024/3/4",
        "4.3.2024",
        "4. 3. 2024",
        "4 March 2024",
        "Mar 4, 2024",
        "04-Mar-24",
        "45355",
        "20240304",
        "2024-03-04T09:00:00",
        "2024년 3월 4일",
    ],
)
def test_a_date_reads_the_same_in_any_clear_spelling(cell):
    assert read_dates(Path("s.csv"), {2: cell}) == {2: date(2024, 3, 4)}


@pytest.mark.parametrize(("other", "wanted"), [("25/12/2024", date(2024, 4, 3)), ("12/25/2024", date(2024, 3, 4))])
def test_the_column_settles_the_order_of_day_and_month(other, wanted):
    assert read_dates(Path("s.csv"), {2: "3/4/2024", 3: other}) == {2: wanted, 3: date(2024, 12, 25)}


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("3/4/2024", "day or month first"),
        ("March 2024", "not a whole date"),
        ("soon", "not a whole date"),
        (f"4 March 2024 10:{'3' * 40}", "not a whole date"),
    ],
)
def test_an_unclear_date_is_refused_with_its_line(cell, cause):
    with pytest.raises(BadFileError, match=f"line 7: .*{cause}"):
        read_dates(Path("s.csv"), {7: cell})
