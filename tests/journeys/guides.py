"""The commands in docs/guides, and a shell that runs them as they are printed."""

import os
import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

GUIDES = Path(__file__).parents[2] / "docs" / "guides"


@dataclass(frozen=True)
class Guide:
    """Its first `sh` block sets variables, and the others have a command on each line."""

    variables: dict[str, str]
    lines: list[str]

    @classmethod
    def named(cls, name):
        settings, *blocks = re.findall(r"^```sh\n(.*?)^```", (GUIDES / f"{name}.md").read_text(), re.M | re.S)
        variables = dict(word.split("=", 1) for word in shlex.split(settings, comments=True))
        return cls(variables, "".join(blocks).replace("\\\n", "").splitlines())


class Reader:
    """Goes through a guide in order, changing nothing but the values of its variables."""

    def __init__(self, name, voxloom, folder, values):
        guide = Guide.named(name)
        assert values.keys() <= guide.variables.keys()
        self.left, self.voxloom, self.folder = guide.lines, voxloom, folder
        self.environment = {
            **voxloom.environment,
            **guide.variables,
            **{variable: str(value) for variable, value in values.items()},
            "PATH": f"{voxloom.program.parent}{os.pathsep}{os.environ['PATH']}",
        }

    def take(self, command):
        line = self.left.pop(0)
        assert line.split()[:2] == ["voxloom", command]
        return line

    def run(self, command):
        """What the next line prints."""
        line = self.take(command)
        done = subprocess.run(
            ["bash", "-uc", line], env=self.environment, cwd=self.folder, capture_output=True, text=True
        )
        print(f"$ {line}\n{done.stdout}")
        assert done.returncode == 0, done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done.stdout

    def job(self, command):
        """The result that the next line leaves on its run."""
        self.run(command)
        return latest_result(self.voxloom, command)


def latest_result(voxloom, kind):
    [(state, result)] = voxloom.sql(
        "SELECT state, result FROM jobs_run WHERE kind = %s AND parent_id IS NULL ORDER BY id DESC LIMIT 1", kind
    )
    assert state == "succeeded"
    return result
