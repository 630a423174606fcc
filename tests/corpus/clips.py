"""Small segmented corpora, cut from the synthetic sample."""

import json

from corpus import jobs
from tests.sample import sample_audio
from voxloom.jobs.running import run_job
from voxloom.speech.samples import to_wav
from voxloom.speech.spans import to_samples

NASTY = '=SUM(A1) <script>alert(1)</script> "quoted",\ttabbed\nbroken Žluťoučký'

TALK = [
    ("ann", 1, 4, "good evening all"),
    ("bob", 3.5, 6, "hello there"),
    ("ann", 8, 12, "the first item"),
    ("ann", 12.5, 15, "is the fair"),
    ("cat", 28, 33, "I object"),
    ("bob", 40, 42, "noted"),
]


def clip(path, number, seconds=1.0):
    """Each number gives other audio."""
    start = 16_000 + 997 * number
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(to_wav(sample_audio()[start : start + to_samples(seconds)]))
    return path


def manifest(folder, rows, *, name="manifest.jsonl", first=0):
    """A NeMo manifest with a clip for each row. A row may give its `seconds`."""
    lines = []
    for number, row in enumerate(rows, first):
        path = clip(folder / "audio" / f"clip{number}.wav", number, row.get("seconds", 1.0))
        given = {key: value for key, value in row.items() if key != "seconds"}
        lines.append(json.dumps({"audio_filepath": str(path.relative_to(folder)), "text": f"words {number}"} | given))
    (folder / name).write_text("\n".join(lines) + "\n")
    return folder / name


def people(count, each=3):
    traits = [{"speaker": f"p{n}", "gender": "fm"[n % 2], "age": f"{2 + n % 6}0s"} for n in range(count)]
    return [row for row in traits for _ in range(each)]


def conversation(folder, lines, *, seconds=60, name="talk"):
    """An STM of (speaker, start, end, text), with its recording."""
    clip(folder / f"{name}.wav", len(name), seconds)
    (folder / f"{name}.stm").write_text("".join(f"{name} 1 {' '.join(map(str, line))}\n" for line in lines))
    return folder / f"{name}.stm"


def run(job, **options):
    return run_job(job, job.options(**options))[1]


def ingest(path, corpus="voices", **options):
    return run(jobs.ingest, path=path, corpus=corpus, **({"language": "en"} | options))


def freeze(name="set", **options):
    return run(jobs.dataset, name=name, **({"corpus": ["voices"]} | options)).report


def export(name, format, out, **options):
    return run(jobs.export, name=name, format=format, out=out, **options)
