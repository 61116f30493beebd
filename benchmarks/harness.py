"""What the accuracy benchmarks share: their arguments, their tables, and the timing of a process."""

import argparse
import ast
import json
import logging
import subprocess
import sys
import traceback
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import argsample
from argsample.job.options import flag

# A child's peak memory starts at its parent's, so a small process stands between.
_LAUNCHER = """
import json, resource, subprocess, sys, time
began = time.monotonic()
status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(json.dumps([used.ru_utime + used.ru_stime, time.monotonic() - began, peak]))
sys.exit(status)
"""


@dataclass(frozen=True)
class Cost:
    cpu: float  # seconds
    wall: float
    peak_bytes: int

    def __str__(self) -> str:
        return f"{self.cpu:.1f} CPU s, {self.wall:.1f} s wall, {self.peak_bytes / 1e6:.0f} MB"


class Arguments(argparse.ArgumentParser):
    def __init__(self, description: str | None, names: Collection[str], seeds: list[int]) -> None:
        super().__init__(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
        self._names = list(names)
        self.add_argument("names", nargs="*", metavar="NAME", help=f"default: all of {', '.join(names)}")
        self.add_argument("--seeds", type=numbers(int), default=seeds, help="default: %(default)s")
        self.add_argument("--scale", type=float, default=1, help="multiplies every length")
        self.add_argument(
            "--set",
            action="append",
            default=[],
            type=_setting,
            dest="sampler",
            metavar="KEY=VALUE",
            help="an option of argsample.sample, such as thin=2; None restores the sampler's default",
        )

    def read(self) -> argparse.Namespace:
        logging.getLogger("argsample").setLevel(logging.ERROR)  # the rows carry each verdict
        options = self.parse_intermixed_args()
        for name in set(options.names) - set(self._names):
            self.error(f"{name} is none of {', '.join(self._names)}")
        options.names, options.sampler = options.names or self._names, dict(options.sampler)
        return options


def numbers(kind: type) -> Callable[[str], list]:
    """Reads a list with commas, which may be empty."""
    return lambda text: [kind(part) for part in text.split(",") if part]


def _setting(text: str) -> tuple[str, Any]:
    key, value = text.split("=", 1)
    return key.replace("-", "_"), ast.literal_eval(value) if value != "AA" else value


def print_header(*columns: str) -> None:
    print()
    print_row(*columns)
    print("|---" * len(columns) + "|", flush=True)


def print_row(*cells: Any) -> None:
    """Of a Markdown table."""
    texts = [(f"{c:.3g}" if abs(c) < 1e3 else f"{c:,.0f}") if isinstance(c, float) else str(c) for c in cells]
    print(f"| {' | '.join(texts)} |", flush=True)


def run_each(names: Iterable[str], run: Callable[[str], None]) -> None:
    """One failure does not cost the rest of a long benchmark, but it sets the exit status."""
    failed = []
    for name in names:
        try:
            run(name)
        except Exception:
            traceback.print_exc()
            failed.append(name)
    if failed:
        raise SystemExit(f"Failed: {', '.join(failed)}")


def timed(*command: Any) -> Cost:
    """Of the whole process and its children."""
    words = list(map(str, command))
    done = subprocess.run([sys.executable, "-S", "-c", _LAUNCHER, *words], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(words)} failed:\n{done.stderr[-2000:]}")
    return Cost(*json.loads(done.stdout))


def flags(**options: Any) -> list[Any]:
    return [word for key, value in options.items() if value is not None for word in (flag(key), value)]


def sample_in_process_of_its_own(run: Path, source: Path, **options: Any) -> tuple[argsample.Posterior, Cost]:
    """Runs the command `argsample sample`."""
    cost = timed(sys.executable, "-m", "argsample", "sample", source, "-o", run, *flags(**options))
    return argsample.load(run), cost


def verdict(posterior: argsample.Posterior) -> str:
    converged = argsample.diagnose(posterior).converged
    return f"{posterior.trace.num_rounds} rounds, {'converged' if converged else 'not converged'}"
