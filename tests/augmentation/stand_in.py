"""An OpenAI-compatible server on this machine, which misbehaves as it is told to."""

import csv
import io
import json
import threading
import time
import zlib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.sample import sample_audio
from voxloom.speech.samples import to_wav

OPENINGS = ["Well now", "You know", "Mind you", "I must say", "Listen", "Of course", "As it happens"]


def reworded(sentence, salt=""):
    """It has a comma, and shows which sentence it was made from."""
    opening = OPENINGS[zlib.crc32((sentence + salt).encode()) % len(OPENINGS)]
    return f"{opening}, {' '.join(sentence.split()[:7]).rstrip('.,')}."


def completion(content, ending="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": ending}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 50}}


def lines(rows):
    return [f'{name},"{reworded(text).replace(chr(34), chr(34) * 2)}"' for name, text in rows]


def well(rows):
    return completion("\n".join(["id,text", *(f'{name},"{reworded(text, name)}"' for name, text in rows)]))


def unfinished(rows, ending):
    return completion("\n".join(lines(rows)).replace('"', "")[:-9], ending)


def slowly(rows):
    time.sleep(1.5)
    return completion("\n".join(f"{name},too late" for name, _ in rows))


MISBEHAVIOURS = {
    "429": lambda rows: (429, {"error": {"message": "slow down"}}),
    "500": lambda rows: (500, {"error": {"message": "broken"}}),
    "slowly": slowly,
    "short": lambda rows: completion("\n".join(lines(rows[::2]))),
    "out of order": lambda rows: completion("\n".join(lines(rows[::-1]))),
    "cut off": lambda rows: unfinished(rows, "length"),
    "fenced": lambda rows: completion("Sure! Here it is:\n```csv\nid,text\n" + "\r\n".join(lines(rows)) + "\n```"),
    "unquoted": lambda rows: completion("\n".join(f"{name}, {reworded(text)}" for name, text in rows)),
    "broken quote": lambda rows: completion("\n".join([lines(rows)[0][:-6], *lines(rows[1:])])),
    "on one line": lambda rows: completion(" ".join(lines(rows))),
    "renumbered": lambda rows: completion("\n".join(lines(enumerate((text for _, text in rows[::-1]), 1)))),
    "twice": lambda rows: completion("\n".join([*lines(rows), *lines([(rows[0][0], "something else")])])),
    "empty": lambda rows: completion(None),
    "no choices": lambda rows: (200, {"choices": []}),
    "a page": lambda rows: (200, b"<html>Please log in</html>"),
    "refusal": lambda rows: completion(None, refusal="I cannot help with that."),
    "filtered": lambda rows: (400, {"error": {"code": "content_filter", "message": "filtered"}}),
    "flagged": lambda rows: (400, {"error": {"code": "invalid_prompt", "message": "Invalid prompt"}}),
    "filtered midway": lambda rows: unfinished(rows, "content_filter: PROHIBITED_CONTENT"),
    "aborted": lambda rows: unfinished(rows, "abort"),
    "thought too long": lambda rows: (400, {"error": {"message": "max_tokens or model output limit was reached."}}),
}


@contextmanager
def serving(*first, then=well, speech=None):
    """It answers in each of the ways `first`, and after that as `then`. `requests` has each key and body."""
    ways = list(first)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append((self.headers["Authorization"], body))
            server.headers = dict(self.headers)
            if speech:
                status, answer = speech(body)
            elif self.path.endswith("/audio/speech"):
                start = 16_000 + len(server.requests)
                status, answer = 200, to_wav(sample_audio()[start : start + 50_000], 24_000)
            else:
                rows = list(csv.reader(io.StringIO(body["messages"][-1]["content"])))[1:]
                status, answer = (ways.pop(0) if ways else then)(rows)
            with suppress(ConnectionError):
                self.send_response(status)
                self.send_header("Retry-After-Ms", "5")
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(answer if isinstance(answer, bytes) else json.dumps(answer).encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
