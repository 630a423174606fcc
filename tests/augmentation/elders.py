"""The sample's sentences as a corpus of older speakers, two of whom are held out."""

import json

from augmentation import jobs
from tests.corpus.clips import run
from tests.sample import SENTENCES, TINY, sample_audio
from voxloom.speech.samples import to_wav
from voxloom.speech.spans import to_samples

PEOPLE = {
    "Kristin": [("ada", "female", "70s", "train"), ("bea", "female", "80s", "test"), ("cy", "female", "20s", "train")],
    "John": [("dan", "male", "70s", "train")],
    "Norman": [("ed", "male", "60s", "train"), ("fred", "male", "70s", "dev")],
}
SMALL = {"women": 1, "men": 2, "verifier": TINY, "ratio": 0.6}


def elders(folder):
    folder.mkdir(parents=True)
    with (folder / "manifest.jsonl").open("w") as file:
        for number, sentence in enumerate(row for row in SENTENCES if row["written"]):
            audio = sample_audio()[to_samples(sentence["start"]) : to_samples(sentence["end"])]
            (folder / f"{number}.wav").write_bytes(to_wav(audio))
            people = PEOPLE[sentence["speaker"]]
            row = dict(zip(("speaker", "gender", "age", "split"), people[number % len(people)], strict=True))
            print(json.dumps({"audio_filepath": f"{number}.wav", "text": sentence["written"]} | row), file=file)
    return folder


def augment(server, **options):
    llm = {"llm": "stand-in", "llm_url": server.url} if server else {}
    return run(jobs.augment, **({"dataset": "set", "name": "more"} | SMALL | llm | options)).report


def flags(**options):
    return [part for name, value in options.items() for part in (f"--{name.replace('_', '-')}", value)]
