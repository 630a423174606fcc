"""Pages, manifests and freezing on generated rows, through a real server.

python -m benchmarks.scale [SEGMENTS [HOME]]. A HOME is kept, and its rows are used again by the next run.
"""

import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django

from benchmarks.measuring import VOXLOOM, hardware, measure
from benchmarks.serving import Site, serving

_REPEATS = 20
_ENOUGH_ROWS = 500_000
_FILTERS = """
    corpus=chamber corpus=voices status=usable status=unreviewed status=dropped status=accepted status=rejected
    status=edited status=superseded origin=ingested origin=synthetic speaker=m1 speaker=m700 speaker=nobody
    gender=female gender=other accent=none min_age=70 min_age=75 min_age=88 min_age=110 max_age=25
    min_seconds=24.9 max_seconds=2.01 min_seconds=40 min_cer=0.3 min_cer=0.9 min_cer=9 max_cer=0.01 min_wer=1.5
    since=2020-01-01 since=2030-01-01 since=2010-03-01&until=2010-03-31
    session=77 corpus=chamber&gender=female&min_age=70&min_cer=0.3
""".split()
_OTHER_LISTS = {"corpus": "corpora"} | {
    name: f"{name}s" for name in "speaker session turn recording alignment dataset cut change".split()
}


def p95_ms(work: Callable[[int], object]) -> float:
    times = []
    for number in range(_REPEATS + 1):
        started = time.perf_counter()
        work(number)
        times.append(1000 * (time.perf_counter() - started))
    return statistics.quantiles(times[1:], n=20, method="inclusive")[-1]


def pages(site: Site) -> dict[str, list[str]]:
    from benchmarks.generated import ABSENT_WORD, COMMON_WORD, RARE_WORD

    words = [COMMON_WORD, "prosim", RARE_WORD, ABSENT_WORD, "ba", "dukele", f"{COMMON_WORD} {RARE_WORD}"]
    segments, later = "/admin/corpus/segment/", urlsplit(json.load(site.open("/api/v1/segments/"))["next"])
    return {
        "admin lists": [
            *(f"/admin/corpus/{name}/" for name in _OTHER_LISTS),
            *(f"{segments}?{query}" for query in ("", "p=200", "o=5", "o=-5", "o=6", "o=-6")),
            "/admin/corpus/speaker/?o=-3",
            "/admin/corpus/speaker/?flagged=yes",
            "/admin/corpus/turn/?speaker=m700",
        ],
        "admin filters": [f"{segments}?{query}" for query in _FILTERS],
        "admin searches": [
            f"/admin/corpus/{name}/?q={word}" for name in ("segment", "turn", "speaker") for word in words
        ],
        "API pages": [
            *(f"/api/v1/{name}/" for name in _OTHER_LISTS.values()),
            *(f"/api/v1/segments/?{query}" for query in ["", later.query, *_FILTERS]),
            *(f"/api/v1/{name}/?search={word}" for name in ("segments", "turns") for word in words),
            "/api/v1/segments/queue/",
            "/api/v1/segments/queue/?corpus=voices",
        ],
    }


def time_pages(site: Site) -> None:
    for group, paths in pages(site).items():
        times = {path: p95_ms(lambda _, path=path: site.open(path).read()) for path in paths}  # type: ignore[misc]
        worst = ", ".join(f"{path} {times[path]:.0f}" for path in sorted(times, key=times.__getitem__)[:-7:-1])
        print(
            f"{group} ({len(paths)}): median p95 {statistics.median(times.values()):.0f} ms. Worst: {worst}",
            flush=True,
        )


def time_review(site: Site) -> None:
    from corpus.models import Segment

    queue = json.load(site.open("/api/v1/segments/queue/"))["segments"]

    def judge_and_go_on(number: int) -> None:
        site.open(f"/api/v1/segments/{queue[number]}/", "PATCH", {"verdict": "accepted"}).read()
        site.open(f"/api/v1/segments/{queue[number + 1]}/review/").read()

    print(f"A verdict and the next segment: p95 {p95_ms(judge_and_go_on):.0f} ms")
    late = list(Segment.objects.filter(corpus__name="long").values_list("pk", flat=True))
    for state in ("not in the cache", "in the cache"):
        took = p95_ms(lambda number: site.open(f"/api/v1/segments/{late[number]}/audio/").read())
        print(f"A 20 s clip from hour nine of an Opus file that is {state}: p95 {took:.0f} ms", flush=True)
        site.open(f"/api/v1/recordings/{Segment.objects.get(pk=late[0]).recording_id}/audio/").close()


def time_manifests(site: Site, dataset: int) -> None:
    paths = [f"/api/v1/corpora/1/manifest/?format={name}" for name in ("nemo", "csv", "stm", "lhotse")]
    for path in [*paths, "/api/v1/corpora/2/manifest/", f"/api/v1/datasets/{dataset}/manifest/?split=train"]:
        before = peak = site.process.memory_info().rss
        started, rows, response = time.perf_counter(), 0, site.open(path)
        while (rows < _ENOUGH_ROWS or path == paths[0]) and (block := response.read(2**22)):
            rows, peak = rows + block.count(b"\n"), max(peak, site.process.memory_info().rss)
        response.close()
        rate = rows / (time.perf_counter() - started)
        print(
            f"{path}: {rows:,} rows at {rate:,.0f} a second; the server grew by {(peak - before) / 1e6:.0f} MB",
            flush=True,
        )


def add_long_recording(folder: Path) -> None:
    """Ten hours of Opus: the demo's packets, over and over."""
    import av

    from voxloom.site.demo import SAMPLE

    with av.open(str(SAMPLE / "spring-meeting.opus")) as source, av.open(str(folder / "long.opus"), "w") as target:
        stream = target.add_stream_from_template(source.streams.audio[0])
        sounds = [(bytes(packet), packet.duration or 0) for packet in source.demux() if packet.size][:-1]
        clock = 0
        while clock < 10 * 3600 * 48000:
            for sound, duration in sounds:
                packet = av.Packet(sound)
                packet.stream, packet.pts, packet.dts, packet.duration = stream, clock, clock, duration
                target.mux(packet)
                clock += duration
    starts = range(9 * 3600, 10 * 3600, 120)
    (folder / "long.stm").write_text("".join(f"long 1 reader {start} {start + 20} words\n" for start in starts))
    measure([VOXLOOM, "ingest", folder / "long.stm", "--corpus", "long", "--language", "en"])


@contextmanager
def generated_home(count: int, kept: str | None) -> Iterator[None]:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(kept or scratch).resolve()
        os.environ |= {"VOXLOOM_HOME": str(home), "DATABASE_URL": "", "DJANGO_SETTINGS_MODULE": "voxloom.site.settings"}
        django.setup()
        from benchmarks.generated import generate
        from corpus.models import Segment
        from voxloom.site.schema import prepare_database

        try:
            prepare_database()
            if not Segment.objects.exists():
                (media := home / "generated").mkdir()
                generate(count, media)
                add_long_recording(media)
            for cached in home.glob("cache/*.pcm"):
                cached.unlink()
            print(f"{Segment.objects.count():,} segments; {hardware()}", flush=True)
            yield
        finally:
            measure([VOXLOOM, "stop"])


def run() -> None:
    frozen = measure(
        [VOXLOOM, "dataset", f"all-{time.time():.0f}", "--corpus", "chamber", "--corpus", "voices", "--json"]
    )
    report: dict[str, Any] = json.loads(frozen.output)
    print(f"Freezing {report['cuts']:,} segments: {frozen.seconds:.1f} s, {frozen.peak_mb:,.0f} MB", flush=True)
    with serving() as site:
        time_review(site)
        time_pages(site)
        time_manifests(site, report["id"])


def main() -> None:
    with generated_home(int(sys.argv[1]) if sys.argv[1:] else 400_000, sys.argv[2] if sys.argv[2:] else None):
        run()


if __name__ == "__main__":
    main()
