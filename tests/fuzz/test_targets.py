import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fuzz import samples
from tests.fuzz.targets import PIECES, TARGETS

EDITS = st.lists(
    st.tuples(st.integers(0, 9999), st.integers(0, 6), st.sampled_from(["", *PIECES]) | st.text(max_size=3)), max_size=4
)


@pytest.mark.parametrize("name", TARGETS)
def test_a_damaged_sample_is_read_or_refused_in_one_line(tmp_path, name):
    target = TARGETS[name]
    target.check(target.sample, tmp_path)

    @settings(max_examples=5 if name == "round-trip" else 20)
    @given(EDITS)
    def check(edits):
        text = target.sample
        for place, removed, piece in edits:
            at = place % (len(text) + 1)
            text = text[:at] + piece + text[at + removed :]
        target.run(text, tmp_path)

    check()


def numbered(pattern, count):
    return "".join(pattern.format(number, number + 1) for number in range(count))


LONG = {
    "labels-commas": lambda: "*" + "A," * 40_000 + "A* and so on",
    "notes-letters": lambda: "(" + "abc " * 15_000 + "end. Next" + " b)" * 3000,
    "docx-styles": lambda: samples.DOCX + numbered('<w:style w:styleId="{}"><w:basedOn w:val="{}"/></w:style>', 2000),
    "docx-cells": lambda: "<w:body><w:tbl><w:tr>" + "<w:tc><w:p/></w:tc>" * 10_000 + "</w:tr></w:tbl></w:body>",
    "table-quotes": lambda: "path,text\n" + 'a","b\n' * 8000,
    "stm-label": lambda: "a 1 ann 0 1 <" + "," * 90_000,
    "kaldi-path": lambda: "a " + "a/" * 100_000,
    "textgrid-tier": lambda: samples.TEXTGRID.replace("Ann - words", "Ann" + " (1)" * 5000),
    "replies-stars": lambda: "*" * 100_000 + " s000001,",
}


@pytest.mark.parametrize("case", LONG)
def test_a_long_input_takes_no_more_than_its_length_asks(tmp_path, case):
    text, began = LONG[case](), time.process_time()
    TARGETS[case.partition("-")[0]].run(text, tmp_path)
    assert time.process_time() - began < 3
