import pytest
from hypothesis import given
from hypothesis import strategies as st

from voxloom.speech.errors import VoxloomError
from voxloom.speech.languages import standard_code
from voxloom.speech.text import find_words, text_keys


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("“Yes,” he said -- and left.", ["“Yes,”", "he", "said --", "and", "left."]),
        ("over--all was over", ["over--", "all", "was", "over"]),
        ("« Oui », dit-il !", ["« Oui »,", "dit-il !"]),
        ("podľa § 5 o 10 %", ["podľa", "§ 5", "o", "10 %"]),
        ("你好，世界。OK", ["你", "好，", "世", "界。", "OK"]),
        ("안녕하세요 여러분", ["안녕하세요", "여러분"]),
    ],
)
def test_words_keep_their_punctuation(text, words):
    assert [text[start:end] for start, end in find_words(text)] == words


@given(st.text(st.characters(categories=["L", "Nd", "P", "Zs", "Mn"], max_codepoint=0xD7A3)))
def test_every_letter_is_in_exactly_one_word(text):
    in_words = "".join(text[start:end] for start, end in find_words(text))
    assert [c for c in in_words if c.isalnum()] == [c for c in text if c.isalnum()]


@pytest.mark.parametrize(
    ("first", "second", "language"),
    [("1,200", "one thousand two hundred", "en"), ("3 DNI", "tri dni", "sk"), ("Růžička’s", "ruzickas", "cs")],
)
def test_spellings_of_the_same_speech_compare_as_equal(first, second, language):
    assert text_keys(first, language) == text_keys(second, language)


def test_the_vowel_signs_of_indic_scripts_are_kept():
    assert text_keys("किताब", "hi") != text_keys("कताब", "hi")


@pytest.mark.parametrize(("given_code", "code"), [("SK", "sk"), ("slk", "sk"), ("pt_br", "pt-BR"), ("se", "se")])
def test_language_codes_are_standardised(given_code, code):
    assert standard_code(given_code) == code


@pytest.mark.parametrize("code", ["xx", "english", "", "und"])
def test_an_unknown_language_code_is_refused(code):
    with pytest.raises(VoxloomError, match="unknown language code"):
        standard_code(code)
