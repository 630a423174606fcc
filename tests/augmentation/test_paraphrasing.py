import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from augmentation.endpoints import Endpoint
from augmentation.paraphrase.asking import BudgetError, ask
from augmentation.paraphrase.checks import Checks, HeldOut, sentences_of
from augmentation.paraphrase.endpoint import EndpointWriter
from augmentation.paraphrase.interface import Brief, Fault
from augmentation.paraphrase.replies import as_csv, read_reply
from augmentation.paraphrase.style import rules_like
from augmentation.paraphrase.variety import overused_words
from tests.augmentation.stand_in import MISBEHAVIOURS, completion, lines, reworded, serving
from voxloom.speech.errors import VoxloomError

BRIEF = Brief("Reword.", [("It rains.", "My word, it is pouring down.")], 3, 20)
SENTENCES = {hashlib.sha256(bytes(n)).hexdigest(): f'Boat {n}, the "Gull", sails at noon' for n in range(45)}


def writer(server, **more):
    endpoint = Endpoint(server.url, key_name="VOXLOOM_LLM_KEY", timeout_s=1)
    return EndpointWriter(endpoint, "model", BRIEF, **({"concurrency": 3} | more))


def plainly(rows):
    return completion("\n".join(lines(rows)))


@pytest.mark.parametrize("way", MISBEHAVIOURS)
def test_a_service_that_misbehaves_loses_and_mismatches_no_sentence(way):
    with serving(*[MISBEHAVIOURS[way]] * 3, then=plainly) as server:
        answers = list(ask(writer(server), SENTENCES))
    assert not any(given_up for _, given_up in answers)
    texts = [(key, text.replace('"', "")) for answer, _ in answers for key, text in answer.texts.items()]
    assert sorted(texts) == sorted((key, reworded(text).replace('"', "")) for key, text in SENTENCES.items())


def test_a_sentence_that_is_refused_takes_no_other_with_it():
    def choosy(rows):
        return (MISBEHAVIOURS["refusal"] if any("Boat 7," in text for _, text in rows) else plainly)(rows)

    with serving(then=choosy) as server:
        answers = list(ask(writer(server), SENTENCES))
    given_up = [(SENTENCES[key][:7], answer.fault) for answer, keys in answers for key in keys]
    assert (given_up, sum(len(answer.texts) for answer, _ in answers)) == ([("Boat 7,", Fault.REFUSAL)], 44)


def test_a_budget_is_never_passed_and_what_it_bought_is_kept():
    answers = []
    with serving(then=plainly) as server:
        sent, least = writer(server).cost(dict(list(SENTENCES.items())[:20]))
        with pytest.raises(BudgetError):
            answers.extend(ask(writer(server), SENTENCES, tokens_left=sent + least + 50))
    assert [len(answer.texts) for answer, _ in answers] == [20]
    assert [body["max_completion_tokens"] for _, body in server.requests] == [least + 50]


def test_a_model_that_thinks_past_its_limit_gets_more_room_and_a_spent_budget_gives_up_no_sentence():
    def thinking(rows):
        limit = server.requests[-1][1]["max_completion_tokens"]
        return plainly(rows) if limit > 7000 else MISBEHAVIOURS["thought too long"](rows)

    one, answers = dict([next(iter(SENTENCES.items()))]), []
    with serving(then=thinking) as server:
        assert [len(answer.texts) for answer, _ in ask(writer(server), one, tokens_left=10**5)] == [0, 1]
        (impatient := writer(server)).tries = 1
        with pytest.raises(BudgetError):
            answers.extend(ask(impatient, one, tokens_left=3000))
    assert [(answer.tokens_in + answer.tokens_out, given_up) for answer, given_up in answers] == [(3000, [])]


def test_a_model_with_a_short_context_is_asked_again_with_a_lower_limit():
    def short(rows):
        is_over = server.requests[-1][1]["max_completion_tokens"] > 2048
        return (400, {"message": "'max_completion_tokens' is too large"}) if is_over else plainly(rows)

    with serving(then=short) as server:
        answers = list(ask(writer(server, concurrency=1), SENTENCES, tokens_left=10**6))
    assert sum(len(answer.texts) for answer, _ in answers) == len(SENTENCES)


def test_a_reply_in_parts_is_read_without_its_thinking():
    def in_parts(rows):
        return completion([{"type": "thinking", "thinking": []}, {"type": "text", "text": "\n".join(lines(rows))}])

    with serving(then=in_parts) as server:
        assert sum(len(answer.texts) for answer, _ in ask(writer(server), SENTENCES)) == len(SENTENCES)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ((400, [{"error": {"message": "No such\nmodel"}}]), r"400 \(No such model\); check the model's name"),
        ((404, {"detail": "Not here"}), r"404 \(Not here\)"),
        ((429, {"error": {"code": "insufficient_quota", "message": "Spent"}}), "add credit to the account"),
    ],
)
def test_an_error_is_told_in_the_services_own_words(answer, words):
    with serving(then=lambda rows: answer) as server, pytest.raises(VoxloomError, match=words):
        list(ask(writer(server, concurrency=1), SENTENCES))


def test_what_the_environment_holds_for_openai_goes_to_no_other_host(monkeypatch):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "authorization: Bearer theirs\nX-Gateway-Key: theirs")
    for name in ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, "theirs")
    monkeypatch.setenv("VOXLOOM_LLM_KEY", "ours")
    with serving(then=plainly) as server:
        list(ask(writer(server), SENTENCES))
    assert ("theirs" in str(server.headers), server.requests[0][0]) == (False, "Bearer ours")


@pytest.mark.parametrize("status", [401, 404, 500])
def test_a_key_goes_only_to_its_own_host_and_into_no_message(monkeypatch, status):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai")
    monkeypatch.setenv("VOXLOOM_LLM_KEY", "sk-secret")
    with (
        serving(then=lambda rows: (status, {"error": {"message": "Not for sk-secret"}})) as server,
        pytest.raises(VoxloomError, match=f"answered {status}") as raised,
    ):
        list(ask(writer(server), SENTENCES))
    assert "sk-" not in str(raised.value)
    assert {key for key, _ in server.requests} == {"Bearer sk-secret"}


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ('<think>s000001,"a draft"</think>\ns000001,"New, and good."', "New, and good."),
        ('"S000001";"New, and good."', "New, and good."),
        ("| s000001 | New, and good. |", "New, and good."),
        ('s000001,"Old one","New, and good."', "New, and good."),
        ("s000001,Old one\n\ns000001,New, and good.", "New, and good."),
        ("s000001,Old one, and good.", "Old one, and good."),
        ('s000001,"New" is what he said.', '"New" is what he said.'),
        ('s0000012,New\ns000002,New\n1,New\ns000001,"New', None),
    ],
)
def test_replies_are_read_as_models_write_them(reply, text):
    assert read_reply(reply, {"s000001": "Old one"}).get("s000001") == text


@given(st.lists(st.text("abc ,\";'", min_size=1).map("x{}y".format), max_size=5), st.text())
def test_proper_csv_is_read_back_and_no_reply_breaks_the_reader(texts, noise):
    rows = {f"s{number:06}": text for number, text in enumerate(texts)}
    assert read_reply(as_csv(rows), dict.fromkeys(rows, "the source")) == rows
    assert read_reply(noise + as_csv(rows) + noise, rows).keys() <= rows.keys()


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("I can't get up those stairs as I did, I'm sorry to say.", None),
        ("Here is the bus at last: ten minutes late.", None),
        ("Oh dear.", Fault.TOO_SHORT),
        ("very " * 21, Fault.TOO_LONG),
        ("the BUS came at 10!", Fault.COPY),
        ("My word, it is pouring down.", Fault.COPY),
        ("We met in 1984, by the sea", Fault.HELD_OUT),
        ("You know, nobody was at home that day, dear.", Fault.HELD_OUT),
        ("I'm sorry, but I cannot assist with that request.", Fault.REFUSAL),
        ("Sure! Here is the rewritten sentence: The bus was late.", Fault.PREAMBLE),
        ("The bus was late.\nOr it was early.", Fault.NOT_PLAIN),
        ("*sighs* The bus was late.", Fault.NOT_PLAIN),
        ("Der Bus ist heute Morgen wieder einmal viel zu spät gekommen.", Fault.LANGUAGE),
        ("버스가 열 시에 왔어요.", Fault.LANGUAGE),
    ],
)
def test_each_check_catches_its_fault_alone(text, fault):
    held_out = HeldOut(["We met in 1984 by the sea.", "It was very cold there. Nobody was at home that day."], "en")
    assert Checks(BRIEF, "en", held_out).fault_in(text, "The bus came at ten.") == fault


def test_korean_is_checked_too():
    checks = Checks(BRIEF, "ko", HeldOut(["오늘은 날씨가 참 좋습니다"], "ko"))
    texts = (
        "열 시 되니까 버스가 오더라고.",
        "오늘은 날씨가 참좋습니다 그려 허허",
        "The bus came late.",
        "버스가 열시에 왔습니다",
    )
    assert [checks.fault_in(text, "버스가 열 시에 왔습니다.") for text in texts] == [
        None,
        None,
        Fault.LANGUAGE,
        Fault.COPY,
    ]
    assert checks.fault_in("오늘은 날씨가 참좋습니다.", "비가 온다.") == Fault.HELD_OUT


def test_a_title_ends_no_sentence():
    assert list(sentences_of("I then went to Mr. Moss. He was not in today. So")) == [
        "I then went to Mr. Moss.",
        "He was not in today.",
        "So",
    ]


def test_a_word_in_every_other_sentence_shows():
    real = [f"the boat {n} sails" for n in range(40)]
    found = overused_words([f"{'My grandson' if n % 2 else 'The'} boat {n}" for n in range(20)], real, "en")
    assert ([row["word"] for row in found["words"]], found["share"]) == (["grandson", "my"], 0.5)


def test_synthetic_text_follows_the_real_texts_conventions():
    assert rules_like(["it's four o'clock"] * 20, "en") == ["numerals", "punctuation", "lower"]
    assert rules_like(["It is 4 o'clock."] * 20, "en") == []
