"""Accuracy against the CPU time of whole processes: python -m benchmarks.race --yardstick DIR [NAME ...]

argsample runs afresh for each point, on one thread. A peer runs once, and each of its points scores the
draws written by then, less the first quarter. The plot is WORK/race.png.
"""

import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import argsample
from argsample.analysis.reports.style import colour, new_figure
from argsample.validation.quantities import Probes
from argsample.validation.scores import Score, score
from benchmarks import peers
from benchmarks.cases import Case, yardstick_case
from benchmarks.harness import (
    Arguments,
    numbers,
    print_header,
    print_row,
    run_each,
    sample_in_process_of_its_own,
    timed,
    verdict,
)
from benchmarks.pairs import pair_times, score_pairs

CASES = ("n8", "n50", "n50-errors", "n200", "n50-bottleneck")
PROGRAMS = ("argsample", "study", "SINGER", "ARGweaver")
STUDY_GRID = {"levels": peers.STUDY_LEVELS, "oldest_time": 200_000, "spacing": 0.005}
STUDY_MOST_HAPLOTYPES = 61
LEVEL = 1.01  # a curve has levelled off once it stays within this factor of its last score


class Point(NamedTuple):
    seconds: float
    score: Score
    run: str


def argsample_points(case: Case, seed: int, options: Namespace) -> Iterator[Point]:
    ladder: dict[str, dict[str, Any]] = {f"--time-limit {t:g}": {"time_limit": t} for t in options.limits}
    for schedule in options.schedules:
        ladder[schedule] = dict(zip(("burn_in", "thin", "draws"), schedule.split(":"), strict=True))
    if not options.no_default:
        ladder["default"] = {}
    for label, rung in ladder.items():
        settings = case.told | {"threads": 1, "seed": seed} | options.sampler | rung
        with tempfile.TemporaryDirectory() as run:
            posterior, cost = sample_in_process_of_its_own(Path(run), case.folder / "data.vcf", **settings)
            label += f": {len(posterior)} draws, {verdict(posterior)}"
            yield Point(cost.cpu, score_pairs(case.truth, posterior), label)


def peer_points(case: Case, run: peers.PeerRun) -> Iterator[Point]:
    probes, total = Probes.of(case.truth), len(run.seconds)
    truth = pair_times([case.truth], probes)[0]
    sampled = np.array([run.measure(index, probes)["pair_time"] for index in range(total)])
    for count in np.unique(np.geomspace(2, total, 20).round().astype(int)):
        yield Point(run.seconds[count - 1], score(truth, sampled[peers.kept_draws(count)]), f"{count} draws")


def study_run(case: Case, options: Namespace, rounds: int, **more: float) -> peers.PeerRun | None:
    program = options.study if case.truth.num_samples <= STUDY_MOST_HAPLOTYPES else options.wide_study
    return program and peers.study(program, case, rounds, **more)


def curves(case: Case, seed: int, options: Namespace) -> Iterator[tuple[str, Iterator[Point]]]:
    yield "argsample", argsample_points(case, seed, options)
    finer = {"t0": 0.004} if case.truth.num_samples >= 200 else {}  # as in the yardstick
    if run := study_run(case, options, options.study_rounds, **finer):
        yield "study", peer_points(case, run)
    if options.singer:
        yield "SINGER", peer_points(case, peers.singer(options.singer, case, options.singer_draws))
    if options.argweaver:
        run = peers.argweaver(options.argweaver, case, options.argweaver_iterations)
        yield "ARGweaver", peer_points(case, run)


def print_ratios(found: dict[str, list[Point]]) -> None:
    final = found["SINGER"][-1]
    target = final.score.log_crps
    above = [index for index, point in enumerate(found["SINGER"]) if point.score.log_crps > LEVEL * target]
    level = found["SINGER"][above[-1] + 1 if above else 0].seconds
    print(
        f"\nSINGER ends at {target:.3f} after {final.seconds:.1f} s, and stays within 1% from {level:.1f} s."
    )
    print_header(
        "program", "reaches it by (s)", "ratio", "ratio to levelling off", "last point short of it (s)"
    )
    for program, points in found.items():
        reached = min((point.seconds for point in points if point.score.log_crps <= target), default=np.inf)
        short = max((point.seconds for point in points if point.seconds < reached), default="none")
        ratios = (
            (reached, final.seconds / reached, level / reached) if reached < np.inf else ("never", "", "")
        )
        print_row(program, *ratios, short)


def print_round_times(case: Case, seed: int, options: Namespace) -> None:
    """The study's round sweeps every fourth level from a random first one, and never the top two."""
    rounds = 4 * peers.STUDY_STRIDE
    if not case.size_is_known or not (run := study_run(case, options, rounds)):
        return
    chain = argsample.start_chain(case.folder / "data.vcf", seed=seed, **case.told, **STUDY_GRID)
    clock = []
    for number in range(rounds):
        clock.append(time.process_time())
        for level in range(number % peers.STUDY_STRIDE, peers.STUDY_LEVELS - 1, peers.STUDY_STRIDE):
            chain.sweep(level)
    own = (time.process_time() - clock[rounds // 2]) / (rounds // 2)
    print(
        f"\nA round of the same levels on the same grid: study {run.round_seconds:.3g} s, "
        f"argsample {own:.3g} s, ratio {run.round_seconds / own:.2f}."
    )


def plot(results: dict[str, dict[str, list[Point]]], path: Path) -> None:
    columns = 2 if len(results) in (2, 4) else min(len(results), 3)
    rows = -(-len(results) // columns)
    figure, panels = new_figure(rows, columns, 3.2 * rows)
    for axes, (title, found) in zip(panels, results.items(), strict=False):
        for program, points in found.items():
            curve = np.transpose(sorted((point.seconds, point.score.log_crps) for point in points))
            axes.plot(*curve, "o-", markersize=3, color=colour(PROGRAMS.index(program)), label=program)
        if "SINGER" in found:
            axes.axhline(found["SINGER"][-1].score.log_crps, color="black", linewidth=0.8, linestyle="--")
        axes.set(title=title, xscale="log", xlabel="CPU seconds", ylabel="log CRPS")
        axes.tick_params(which="minor", labelbottom=False)
    for axes in panels[len(results) :]:
        axes.set_visible(False)
    panels[0].legend(frameon=False)
    figure.savefig(path, dpi=130)


def main() -> None:
    arguments = Arguments(__doc__, CASES, seeds=[1])
    add = arguments.add_argument
    add("--yardstick", type=Path, required=True, help="the folder of yardstick.py")
    add("--limits", type=numbers(float), default=[0.7, 1, 1.5, 2, 3, 5], help="seconds; default: %(default)s")
    add("--schedules", type=numbers(str), default=[], metavar="BURN:THIN:DRAWS,...")
    add("--no-default", action="store_true", help="leave out argsample's default run")
    add("--study", type=Path)
    add("--wide-study", type=Path, help=f"a build for over {STUDY_MOST_HAPLOTYPES} haplotypes")
    add("--study-rounds", type=int, default=40)
    peers.add_arguments(arguments)
    options = arguments.read()
    start_up = timed(sys.executable, "-c", "import argsample.cli, argsample.job.sampling, cyvcf2, tskit")
    print(f"argsample's times include {start_up.cpu:.2f} s of start-up.")
    results: dict[str, dict[str, list[Point]]] = {}

    def race(name: str) -> None:
        for seed in options.seeds:
            case = yardstick_case(options.yardstick, name, seed, options.scale, options.work)
            found = results[f"{name}, seed {seed}"] = {}
            print(f"\n## {name}, seed {seed}")
            print_header("program", "run", "CPU s", "log_crps", "cover90")
            for program, points in curves(case, seed, options):
                for point in points:
                    found.setdefault(program, []).append(point)
                    print_row(program, point.run, point.seconds, point.score.log_crps, point.score.cover90)
            if "SINGER" in found:
                print_ratios(found)
            plot(results, options.work / "race.png")
            print_round_times(case, seed, options)

    run_each(options.names, race)


if __name__ == "__main__":
    main()
