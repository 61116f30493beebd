"""Kills a run with SIGKILL at random moments, resumes it each time, and compares it with one left alone.

    python -m benchmarks.kill_and_resume [--kills 20] [INPUT and the options of `argsample sample`]

Give --seed among the options. By default the input is examples/demo.vcf, with everything learned and burn-in
and thinning chosen from the traces.
"""

from __future__ import annotations

import argparse
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import tskit

import argsample

DEMO = Path(__file__).parents[1] / "examples" / "demo.vcf"
DEFAULT_OPTIONS = [str(DEMO), "--mutation-rate", "2e-8", "--seed", "1"]
# The command itself, saving checkpoints so often that a short run has many and kills land in them.
EAGER_COMMAND = """
from argsample.cli import main
from argsample.job import driver
driver.CHECKPOINT_SECONDS, driver.CHECKPOINT_SHARE = 0, 0.3
main()
"""


def attempt(options: list[str], run: Path, seconds: float | None) -> float | None:
    """Returns how long the command ran after it opened its folder, or None if it was killed."""
    command = [sys.executable, "-c", EAGER_COMMAND, "sample", *options, "-o", str(run), "--resume"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        first_line, began = process.stderr.readline(), time.monotonic()
        try:
            _, log = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            process.kill()
            return None
    if process.returncode:
        raise RuntimeError(first_line + log)
    return time.monotonic() - began


def kill_and_resume(
    options: list[str], folder: Path, kills: int
) -> tuple[argsample.Posterior, argsample.Posterior, int]:
    """Returns the run left alone, the resumed one, and how many kills landed. Unreadable draws raise."""
    rng, run, landed = random.Random(1), folder / "killed", 0
    seconds = attempt(options, folder / "alone", None)
    while landed < kills and attempt(options, run, rng.uniform(0, 1.6 * seconds / kills)) is None:
        landed += 1
        for path in run.glob("draws/*/*"):
            tskit.load(path)
    attempt(options, run, None)
    return argsample.load(folder / "alone"), argsample.load(run), landed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--kills", type=int, default=20)
    arguments, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        alone, resumed, landed = kill_and_resume(options or DEFAULT_OPTIONS, Path(folder), arguments.kills)
        names = [sorted(path.name for path in run.folder.glob("draws/*/*")) for run in (alone, resumed)]
        same = names[0] == names[1] and all(
            a.equals(b, ignore_provenance=True)
            for results in zip(alone.results, resumed.results, strict=True)
            for a, b in zip(*results, strict=True)
        )
        rounds = resumed.results[0].trace.num_rounds
    print(f"{landed} kills in {rounds} rounds; {len(names[1])} draws, {'the same' if same else 'DIFFERENT'}.")
    sys.exit(not same)


if __name__ == "__main__":
    main()
