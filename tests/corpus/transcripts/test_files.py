import json
import textwrap
import zipfile

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from corpus.transcripts import word
from corpus.transcripts.roster import Flag, read_roster
from corpus.transcripts.turns import read_transcript
from tests.fuzz.targets import saved_docx
from tests.sample import TRANSCRIPT
from voxloom.speech.errors import BadFileError

WANTED = [("Ľ. Šťastný", "Ďakujem, páni poslanci, začíname."), ("J. Čierna", "Súhlasím s návrhom zákona.")]
OLE = bytes.fromhex("d0cf11e0a1b11ae1")


def read(path):
    return [(turn.speaker, turn.text) for turn in read_transcript(path).turns]


def test_bold_comes_from_the_run_its_style_or_an_inherited_paragraph_style(tmp_path):
    document = docx.Document()
    document.styles.add_style("Loud", WD_STYLE_TYPE.PARAGRAPH).font.bold = True
    document.styles.add_style("Louder", WD_STYLE_TYPE.PARAGRAPH).base_style = document.styles["Loud"]
    document.add_paragraph().add_run("run").bold = True
    document.add_paragraph().add_run("character", style="Strong")
    document.add_paragraph("paragraph", style="Louder").add_run(" undone").bold = False
    document.save(tmp_path / "a.docx")
    assert [p.text[: p.bold] for p in word.read_docx(tmp_path / "a.docx")] == ["run", "character", "paragraph"]


def test_a_document_reads_as_word_shows_it_with_changes_accepted(tmp_path):
    def run(text, tag="t"):
        return f'<w:r><w:{tag} xml:space="preserve">{text}</w:{tag}></w:r>'

    document = docx.Document()
    paragraph = (
        f"<w:p {nsdecls('w')}>{run('A. Lind, chair: One')}<w:ins>{run(' two')}</w:ins>"
        f"<w:del>{run(' no', 'delText')}</w:del>"
        f"<w:smartTag>{run(' three')}</w:smartTag><w:hyperlink>{run(' four')}</w:hyperlink>"
        f"<w:moveFrom>{run(' no')}</w:moveFrom>"
        f"<w:r><w:rPr><w:vanish/></w:rPr><w:t>no</w:t></w:r>{run(' PAGE', 'instrText')}"
        "<w:r><w:tab/><w:t>fi</w:t><w:softHyphen/><w:t>ve.</w:t></w:r></w:p>"
    )
    document.element.body.insert(0, parse_xml(paragraph))
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "B. Moss, member:", "Six, said from within a table."
    document.save(tmp_path / "a.docx")
    assert read(tmp_path / "a.docx") == [
        ("A. Lind", "One two three four five."),
        ("B. Moss", "Six, said from within a table."),
    ]


def test_a_deleted_paragraph_mark_a_hidden_style_and_the_bold_of_complex_scripts(tmp_path):
    def run(text, properties=""):
        return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'

    body = (
        f"<w:body><w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run('الرئيس:', '<w:bCs/><w:rtl/>')}{run(' o')}</w:p>"
        f"<w:p>{run('ne')}{run(' no', '<w:rStyle w:val="Secret"/>')}</w:p><w:p>{run('two', '<w:bCs/>')}</w:p></w:body>"
    )
    styles = '<w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style><w:style/>'
    found = word.read_docx(saved_docx(tmp_path / "a.docx", body, styles))
    assert [(paragraph.text, paragraph.bold) for paragraph in found] == [("الرئيس: one", 7), ("two", 0)]


@pytest.mark.parametrize(
    ("links", "method", "cause"),
    [
        ("http://purl.oclc.org/ooxml/officeDocument", zipfile.ZIP_DEFLATED, "Strict Open XML"),
        ("", zipfile.ZIP_BZIP2, "packed in a way"),
    ],
)
def test_a_package_of_another_kind_is_named(tmp_path, links, method, cause):
    with zipfile.ZipFile(tmp_path / "a.docx", "w", method) as archive:
        archive.writestr("_rels/.rels", links)
    with pytest.raises(BadFileError, match=cause):
        read(tmp_path / "a.docx")


@pytest.mark.parametrize("depth", [0, 300])
def test_a_document_with_no_body_or_nested_too_deeply_is_refused(tmp_path, depth):
    with pytest.raises(BadFileError, match="damaged"):
        read(saved_docx(tmp_path / "a.docx", "<w:body>" * depth + "</w:body>" * depth))


@pytest.mark.parametrize("name", ["a.txt", "a.html", "a.docx"])
def test_too_many_paragraphs_are_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr("corpus.transcripts.paragraph.MOST_PARAGRAPHS", 5)
    (tmp_path / name).write_text("<p>One.\n" * 6)
    saved_docx(tmp_path / "a.docx", f"<w:body>{'<w:p/>' * 6}</w:body>")
    with pytest.raises(BadFileError, match="more than 5 paragraphs"):
        read(tmp_path / name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1250"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r\n\r\n"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    (tmp_path / "a.TXT").write_bytes(
        newline.join(f"{name}, poslanec: {text}" for name, text in WANTED).encode(encoding)
    )
    assert read(tmp_path / "a.TXT") == WANTED


def test_wrapped_lines_are_joined(tmp_path):
    speech = (
        "We met (in spite of the rain and the wind that had blown all through the night) and we talked for hours. " * 4
    )
    lines = [textwrap.fill(f"{name}, member: {speech}", 72) for name in ("A. Lind", "B. Moss")]
    (tmp_path / "a.txt").write_text("\n".join(lines))
    assert [" ".join(text.split()) for _, text in read(tmp_path / "a.txt")] == [
        " ".join(["We met and we talked for hours."] * 4)
    ] * 2


def test_a_web_page_gives_its_text_without_its_furniture(tmp_path):
    (tmp_path / "a.html").write_text(
        "<html><head><style>.who { font-weight: 700 }</style></head><body>"
        "<nav>Home: Start</nav><h1>Rokovanie</h1>"
        "<p><b>Ľ.&nbsp;Šťastný, <i>poslanec</i>:</b> Ďakujem, páni\nposlanci, <a href=x>začíname</a>."
        "<script>x()</script></p>"
        "<div><span class=who>J. Čierna</span>, poslankyňa:<br>Súhlasím s návrhom <!-- no -->zákona.</div>"
    )
    assert read(tmp_path / "a.html") == WANTED


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.doc", OLE, "old format; save it as .docx"),
        ("a.docx", OLE + "EncryptedPackage".encode("utf-16-le"), "it is password-protected"),
        ("a.docx", TRANSCRIPT.read_bytes()[:9000], "damaged"),
        ("a.docx", b"", "damaged"),
        ("a.txt", b" \n", "no text"),
        ("a.txt", bytes(range(256)) * 9, "not text"),
        ("a.pdf", b"%PDF", "save it as"),
        ("a.html", b"<div>a" * 2100, "nested too deeply"),
    ],
    ids=range(8),
)
def test_a_bad_transcript_is_named_with_its_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(BadFileError, match=f"{name}: .*{cause}"):
        read(tmp_path / name)


def test_a_document_that_unpacks_past_the_limit_is_refused(folder):
    path = folder / TRANSCRIPT.name
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/padding.xml", bytes(word.MAX_UNPACKED_BYTES))
    with pytest.raises(BadFileError, match="unpacks to more than 200 MB"):
        read(path)


@pytest.mark.parametrize(("language", "roster"), [("sk", None), ("sk", "roster.csv"), ("ca", None)])
def test_real_records_give_their_expected_turns(data, language, roster):
    folder = data / "transcripts" / language
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        turns = read_transcript(folder / name, roster and read_roster(folder / roster)).turns
        assert len(turns) == expected["turns"]
        assert {turn.speaker for turn in turns} == set(expected["speakers"])
        for turn, wanted in zip(turns, expected["first_turns"], strict=False):
            assert turn.speaker == wanted["speaker"]
            assert " ".join(turn.text.replace("’", "'").split()).startswith(wanted["first_words"])


def test_a_real_roster_flags_the_unknown_the_misprinted_and_the_ambiguous(data):
    folder = data / "transcripts" / "sk"
    turns = read_transcript(folder / "debate_220027.docx", read_roster(folder / "roster.csv")).turns
    flags = {turn.name: turn.lookup.flag for turn in turns if turn.lookup.flag}
    assert sorted(flags.values()) == [Flag.AMBIGUOUS, Flag.MISPRINT, Flag.UNKNOWN]
