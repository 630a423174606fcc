"""Coverage-guided fuzzing: `python -m tests.fuzz TARGET [libFuzzer flags]`. It needs atheris."""

import sys
import tempfile
from pathlib import Path


def main():
    import atheris

    with atheris.instrument_imports(include=["augmentation", "corpus", "simulation", "training"]):
        from tests.fuzz.targets import PIECES, TARGETS

    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(f"Name one of these targets: {', '.join(TARGETS)}")
    target = TARGETS[sys.argv[1]]
    with tempfile.TemporaryDirectory(prefix="voxloom-fuzz-") as scratch:
        folder, inputs, words = (Path(scratch, name) for name in ("files", "inputs", "words"))
        folder.mkdir()
        inputs.mkdir()
        (inputs / "sample").write_text(target.sample)
        words.write_text("".join('"{}"\n'.format("".join(f"\\x{b:02x}" for b in piece.encode())) for piece in PIECES))
        flags = [f"-dict={words}", "-timeout=5", f"-artifact_prefix={tempfile.gettempdir()}/", *sys.argv[2:]]
        atheris.Setup([sys.argv[0], *flags, str(inputs)], lambda data: target.run(data.decode(errors="ignore"), folder))
        atheris.Fuzz()


if __name__ == "__main__":
    main()
