"""How cost grows with samples, length and threads: python -m benchmarks.scaling [NAME ...]

Run it on an idle machine: `thousand`, `chromosome` and `threads` measure wall time.
"""

import tempfile
import time
from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tskit

import argsample
from argsample.mcmc.rounds import choose_cuts
from argsample.validation.design import POPULATION_SIZE, RATE
from argsample.validation.observations import VCF
from argsample.validation.quantities import Probes
from benchmarks.harness import (
    Arguments,
    Cost,
    numbers,
    print_header,
    print_row,
    run_each,
    sample_in_process_of_its_own,
    verdict,
)
from benchmarks.pairs import score_pairs, within

TOLD = {"mutation_rate": RATE, "recombination_rate": RATE, "population_size": POPULATION_SIZE}
HUMAN_RATES = {"mutation_rate": 1.25e-8, "recombination_rate": 1e-8}
WARM_ROUNDS, TIMED_ROUNDS = 8, 8
SEAM_REACH, CONTROLS = 2500, 15


@dataclass(frozen=True, eq=False)
class Simulation:
    """A VCF with its true ARG, in a folder that also takes the runs."""

    folder: Path
    truth: tskit.TreeSequence
    settings: dict[str, Any]  # of the sampler
    overrides: dict[str, Any]

    @classmethod
    def of(cls, options: Namespace, seed: int, haplotypes: int, length: int, **rates: float) -> "Simulation":
        """Under SMC', because the full coalescent takes minutes over tens of megabases."""
        folder, told = Path(tempfile.mkdtemp(dir=options.folder)), TOLD | rates
        length = round(length * options.scale)
        truth = argsample.simulate(
            folder, haplotypes=haplotypes, length=length, model="smc-prime", seed=seed, **told
        )
        return cls(folder, truth, told | {"seed": seed, "region": f"1:1-{length}"}, options.sampler)

    def sample(self, **keywords: Any) -> tuple[argsample.Posterior, Cost]:
        run = Path(tempfile.mkdtemp(dir=self.folder))
        return sample_in_process_of_its_own(
            run, self.folder / VCF, **self.settings | keywords | self.overrides
        )


def haplotypes(options: Namespace, seed: int) -> None:
    print_header("haplotypes", "round (CPU s)", "level-0 sweep (CPU s)")
    seconds = []
    for count in options.haplotypes:
        data = Simulation.of(options, seed, count, 200_000)
        chain = argsample.start_chain(data.folder / VCF, **data.settings)
        seconds_each(chain.round, WARM_ROUNDS)
        seconds.append((seconds_each(chain.round, TIMED_ROUNDS), seconds_each(chain.sweep, 2)))
        print_row(count, *seconds[-1])
    if len(seconds) > 1:
        print_row("fitted exponent", *np.polyfit(np.log(options.haplotypes), np.log(seconds), 1)[0])


def kernel(options: Namespace, seed: int) -> None:
    """A state update is one state at one event or site, whether or not the kernel has to touch it."""
    print_header("what", "ns a step", "billions of updates a second")
    for count in (50, 1000):
        data = Simulation.of(options, seed, count, 200_000)
        chain = argsample.start_chain(data.folder / VCF, **data.settings)
        seconds_each(chain.round, 4 * WARM_ROUNDS)
        steps = count * (len(chain.arg.events) + len(chain.model.evidence.sites.positions))
        each = seconds_each(chain.sweep, 3000 // count) / steps
        print_row(f"level-0 sweep of {count}", 1e9 * each, chain.model.lineages[1:].sum() / each / 1e9)
    row = np.ones(150_000, np.float32)
    each = seconds_each(partial(np.multiply, row, np.float32(1), row), 20_000)
    print_row("NumPy scaling 600 kB in place", "", len(row) / each / 1e9)


def seconds_each(move: Callable[[], object], repeats: int) -> float:
    began = time.process_time()
    for _ in range(repeats):
        move()
    return (time.process_time() - began) / repeats


def print_run(label: str, data: Simulation, **keywords: Any) -> Cost:
    posterior, cost = data.sample(**keywords)
    found = score_pairs(data.truth, posterior)
    print_row(label, cost, verdict(posterior), found.log_crps, found.cover90)
    return cost


def thousand(options: Namespace, seed: int) -> None:
    print_header("haplotypes over 200 kb", "cost", "run", "log_crps", "cover90")
    print_run("1,000", Simulation.of(options, seed, 1000, 200_000), threads=2)


def length(options: Namespace, seed: int) -> None:
    """The schedule is fixed and short."""
    print_header("Mb of 50 haplotypes", "cost", "run", "log_crps", "cover90")
    short, long = (
        print_run(
            f"{bases * options.scale / 1e6:g}",
            Simulation.of(options, seed, 50, bases, **HUMAN_RATES),
            threads=2,
            burn_in=15,
            thin=1,
            draws=20,
        )
        for bases in (5_000_000, 50_000_000)
    )
    print(
        f"\nTen times the length takes {long.cpu / short.cpu:.1f} times the CPU time, "
        f"and {long.wall / short.wall:.1f} times the wall time."
    )


def chromosome(options: Namespace, seed: int) -> None:
    print_header("Mb of 50 haplotypes", "cost", "run", "log_crps", "cover90")
    print_run(
        f"{50 * options.scale:g}", Simulation.of(options, seed, 50, 50_000_000, **HUMAN_RATES), threads=2
    )


def threads(options: Namespace, seed: int) -> None:
    print_header("threads on one chain", "cost", "run", "log_crps", "cover90")
    data = Simulation.of(options, seed, 50, 25_000_000, **HUMAN_RATES)
    one, two = (
        print_run(str(count), data, threads=count, chains=1, burn_in=20, thin=3, draws=10) for count in (1, 2)
    )
    print(f"\nTwo threads are {one.wall / two.wall:.2f} times as fast as one.")


def seams(options: Namespace, seed: int) -> None:
    """The controls are the same windows moved along the genome, so their spread is the cuts' error."""
    data = Simulation.of(options, seed, 10, 15_000_000)
    model = argsample.inspect(data.folder / VCF, **data.settings).contigs[0].target.model
    cuts = choose_cuts(model, 0.0)
    if not len(cuts):
        raise ValueError("The region is too short to be cut. Raise --scale.")
    posterior, cost = data.sample(burn_in=30, thin=1, draws=40)
    draws, probes = list(posterior), Probes.of(data.truth)

    def figures(centres: np.ndarray) -> list[float]:
        spans = centres[:, None] + [-SEAM_REACH, SEAM_REACH]
        found = score_pairs(data.truth, draws, within(probes, spans))
        true, *drawn = (
            np.diff(ts.breakpoints(as_array=True).searchsorted(spans)).mean() for ts in (data.truth, *draws)
        )
        return [
            found.log_crps,
            found.cover90,
            *(1000 * count / (2 * SEAM_REACH) for count in (np.mean(drawn), true)),
        ]

    block = cuts[0] - model.start
    controls = [figures(cuts + shift) for shift in np.linspace(0.1, 0.9, CONTROLS) * block]
    print_header(
        f"within {SEAM_REACH:,} bases of", "log_crps", "cover90", "breakpoints per kb", "in the truth"
    )
    print_row(f"{len(cuts)} cuts of the first ARG", *figures(cuts))
    print_row(f"{CONTROLS} controls: mean", *np.mean(controls, axis=0))
    print_row(f"{CONTROLS} controls: standard deviation", *np.std(controls, axis=0, ddof=1))
    print(f"\n{cost}; {verdict(posterior)}.")


PARTS = {part.__name__: part for part in (haplotypes, kernel, thousand, length, chromosome, threads, seams)}


def main() -> None:
    arguments = Arguments(__doc__, PARTS, seeds=[1])
    arguments.add_argument("--haplotypes", type=numbers(int), default=[50, 100, 200, 500, 1000])
    options = arguments.read()

    def run(name: str) -> None:
        for seed in options.seeds:
            print(f"\n## {name}, seed {seed}")
            with tempfile.TemporaryDirectory() as options.folder:
                PARTS[name](options, seed)

    run_each(options.names, run)


if __name__ == "__main__":
    main()
