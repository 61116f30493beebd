"""Accuracy on the troubles of real data: python -m benchmarks.scenarios [NAME ...]

Unless its name says otherwise, a scenario has 20 haplotypes over 300 kb, N 1e4 and both rates 2e-8, and the
sampler is told the truth. Scores are of pair times. The two `learned-` scenarios need --yardstick.
"""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import msprime
import numpy as np
import tskit

from argsample.analysis.files import write_file
from argsample.data import MISSING, Steps
from argsample.inputs import intervals
from argsample.runs.trace import Trace
from argsample.validation.design import POPULATION_SIZE, RATE, Design
from argsample.validation.observations import Observations, bed_lines
from argsample.validation.quantities import POSITIONS, Probes
from argsample.validation.scores import TIME_OFFSET, score
from argsample.validation.simulation import add_variants, simulate_ancestry, simulate_truth
from benchmarks import peers
from benchmarks.cases import yardstick_case
from benchmarks.harness import Arguments, print_header, run_each
from benchmarks.pairs import pair_times, score_pairs, within
from benchmarks.trials import COLUMNS, LENGTH, Trial, calls_in, check_draws

BAND_TIMES = np.geomspace(100, 100_000, 25)
ERROR_RATE = 2e-3
DRAWS_DECODED = 20
EXTREME_SECONDS = 3
LEARN_ALL = ("history", "recombination")


def learned(trial: Trial, name: str) -> None:
    options = trial.options
    case = yardstick_case(options.yardstick, name, trial.seed, options.scale, options.work)
    source = case.folder / "data.vcf"
    posterior = trial.sample_file(source=source, mutation_rate=case.mutation_rate)
    found = score_pairs(case.truth, posterior)
    rate = posterior.result.recombination_rate.mean / case.recombination_rate
    held = in_band(posterior.trace, case.sizes)
    trial.report(
        "all", found, f"N(t) in its 90% band at {held} of {len(BAND_TIMES)} times; r {rate:.2f} of the truth"
    )
    if case.size_is_known:
        told = score_pairs(case.truth, trial.sample_file(source=source, **case.told))
        trial.report("all", told, f"told the truth; learning costs {found.log_crps / told.log_crps - 1:+.1%}")


def in_band(trace: Trace, truth: Steps) -> int:
    starts, sizes = (np.concatenate(column[:, trace.burn_in :]) for column in (trace.size_times, trace.sizes))
    sampled = [
        own[times.searchsorted(BAND_TIMES, "right") - 1] for times, own in zip(starts, sizes, strict=True)
    ]
    low, high = np.quantile(sampled, [0.05, 0.95], axis=0)
    return np.count_nonzero((low <= truth.at(BAND_TIMES)) & (truth.at(BAND_TIMES) <= high))


def plain(trial: Trial, alter: Callable[[Design], Design] = lambda design: design, **keywords: Any) -> None:
    design = alter(trial.design(**keywords))
    truth = simulate_truth(design, trial.seed)
    trial.report("all", score_pairs(truth, trial.sample(design, Observations.of(truth))))


def high_rate(trial: Trial, ratio: float) -> None:
    """Learned, in the 500 rounds at which the default schedule stops on the largest inputs."""
    design = trial.design(10 * LENGTH / ratio, recombination_rate=RATE * ratio)
    truth = simulate_truth(design, trial.seed)
    posterior = trial.sample(design, Observations.of(truth), LEARN_ALL, burn_in=125, thin=7)
    rate = posterior.result.recombination_rate.mean / (RATE * ratio)
    trial.report("all", score_pairs(truth, posterior), f"r {rate:.2f} of the truth")


def with_ancient_quarter(design: Design) -> Design:
    count = len(design.samples.names)
    return replace(design, samples=replace(design.samples, ages=2000.0 * (np.arange(count) < count / 4)))


def serial(trial: Trial) -> None:
    """A small population, sampled long ago over several coalescence times. Its size and r are learned."""
    design = trial.design(5e6, population_size=300)
    ages = np.linspace(4000, 5500, len(design.samples.names))
    design = replace(design, samples=replace(design.samples, ages=ages))
    truth = simulate_truth(design, trial.seed)
    trial.report("all", score_pairs(truth, trial.sample(design, Observations.of(truth), LEARN_ALL)))


def with_hotspots(design: Design) -> Design:
    """In each fifth: a hotspot of 4% of it with half of its recombination, and a stretch of zero."""
    cuts = (np.arange(5)[:, None] + [0, 0.3, 0.34, 0.6, 0.9]).ravel() / 5
    edges = np.append(design.start + np.round(cuts * (design.end - design.start)), design.end)
    return replace(design, recombination_rate=Steps(edges, RATE * np.tile([0.75, 12.5, 0.75, 0, 0.75], 5)))


def stretches(design: Design, *shares: tuple[float, float]) -> np.ndarray:
    return design.start + np.round(np.array(shares) * (design.end - design.start))


def masked(trial: Trial) -> None:
    """30% of the region: one long stretch, and twenty short ones."""
    design = trial.design()
    short = [(left, left + 0.01) for left in np.arange(20) * 0.04 + 0.21]
    design = replace(design, uncalled=stretches(design, (0.05, 0.15), *short))
    truth = simulate_truth(design, trial.seed)
    posterior = trial.sample(design, Observations.of(truth))
    trial.report("all", score_pairs(truth, posterior))
    trial.report("inside the mask", score_pairs(truth, posterior, within(Probes.of(truth), design.uncalled)))


def one_sample_masked(trial: Trial) -> None:
    """Its calls in the mask are written as the reference, which must not count as evidence."""
    design = trial.design()
    truth, spans = simulate_truth(design, trial.seed), stretches(design, (0.1, 0.3), (0.5, 0.8))
    observed = Observations.of(truth)
    observed.calls[intervals.contains(spans, observed.positions), :2] = 0
    mask = write_file(trial.folder / "one.bed", bed_lines(design.contig, spans))
    posterior = trial.sample(design, observed, sample_masks={design.samples.names[0]: mask})
    probes = within(Probes.of(truth), spans)
    trial.report("all", score_pairs(truth, posterior))
    own = replace(probes, pairs=probes.pairs[probes.pairs[:, 0] < 2])
    trial.report("its pairs, inside its mask", score_pairs(truth, posterior, own))


def missing(trial: Trial) -> None:
    design = trial.design()
    truth = simulate_truth(design, trial.seed)
    complete = Observations.of(truth)
    lost = np.repeat(trial.rng.random((truth.num_sites, truth.num_samples // 2)) < 0.2, 2, axis=1)
    observed = replace(complete, calls=np.where(lost, MISSING, complete.calls))
    posterior = trial.sample(design, observed)
    lost, true_calls = lost[observed.varies], complete.calls[observed.varies]
    drawn = np.array([calls_in(draw, observed) for draw in posterior])
    imputed = np.argmax([(drawn == allele).sum(axis=0) for allele in range(4)], axis=0)
    major = np.argmax(
        [(observed.calls[observed.varies] == allele).sum(axis=1) for allele in range(4)], axis=0
    )
    right, guessed = ((calls == true_calls)[lost].mean() for calls in (imputed, major[:, None]))
    notes = f"{right:.1%} of missing calls imputed rightly ({guessed:.1%} by the major allele)"
    trial.report(
        "all", score_pairs(truth, posterior), f"{notes}; {np.mean(~observed.varies):.1%} of sites dropped"
    )


def unphased(trial: Trial) -> None:
    design = trial.design()
    truth = simulate_truth(design, trial.seed)
    observed = replace(Observations.of(truth), phased=False)
    posterior, probes = trial.sample(design, observed), Probes.of(truth)
    people = 2 * np.transpose(np.triu_indices(truth.num_samples // 2, 1))
    four = replace(probes, pairs=(people[:, None] + [[0, 0], [0, 1], [1, 0], [1, 1]]).reshape(-1, 2))
    times = pair_times([truth, *posterior], four).reshape(len(posterior) + 1, POSITIONS, -1, 4)
    draws = list(posterior)[:: max(len(posterior) // DRAWS_DECODED, 1)]
    switches = np.mean([switch_error(observed.calls, calls_in(draw, observed)) for draw in draws])
    for label, values in (("mean", times.mean(axis=3)), ("youngest", times.min(axis=3))):
        trial.report(f"{label} of two people's four pairs", score(values[0], values[1:]))
    own = replace(probes, pairs=np.arange(truth.num_samples).reshape(-1, 2))
    trial.report(
        "each person's own pair", score_pairs(truth, posterior, own), f"a draw's switch error {switches:.1%}"
    )


def switch_error(truth: np.ndarray, drawn: np.ndarray) -> float:
    """The share of a person's neighbouring heterozygous sites whose relative phase is wrong."""
    heterozygous, agrees = (truth[:, ::2] != truth[:, 1::2]).T, (truth[:, ::2] == drawn[:, ::2]).T
    return np.concatenate(
        [np.diff(same[sites]) for same, sites in zip(agrees, heterozygous, strict=True)]
    ).mean()


def call_errors(trial: Trial) -> None:
    design = trial.design()
    truth = simulate_truth(design, trial.seed)
    observed = Observations.of(truth)
    wrong = trial.rng.random(observed.calls.shape) < ERROR_RATE
    observed = replace(observed, calls=np.where(wrong, observed.calls == 0, observed.calls))
    trial.report("all", score_pairs(truth, trial.sample(design, observed, error_rate=ERROR_RATE)))


def filtered(trial: Trial) -> None:
    """A filter has taken four 500-base stretches in five. There is no mask, but the mean rate is right."""
    design = trial.design()
    truth = simulate_truth(trial.design(mutation_rate=5 * RATE), trial.seed)
    kept = trial.rng.random(design.end // 500 + 1) < 0.2
    observed = Observations.of(
        truth.delete_sites(np.flatnonzero(~kept[truth.sites_position.astype(int) // 500]))
    )
    posterior = trial.sample(design, observed, LEARN_ALL)
    rate = posterior.result.recombination_rate.mean / RATE
    trial.report("all", score_pairs(truth, posterior), f"r {rate:.2f} of the truth")


def sweep(trial: Trial) -> None:
    """Just completed. About a quarter of the lineages escape it at the edges of the middle fifth."""
    design = trial.design()
    length, rare = design.end - design.start, 1 / (2 * POPULATION_SIZE)
    selection = msprime.SweepGenicSelection(
        position=length // 2, start_frequency=rare, end_frequency=1 - rare, s=5 * RATE * length, dt=1e-6
    )
    unusual_locus(trial, design, simulate_ancestry(design, trial.seed, [selection, "hudson"]), 0.2)


def rescaled_locus(trial: Trial, factor: float, share: float) -> None:
    """The middle of the region comes from a population of another size, unlinked to its flanks."""
    design = trial.design()
    length = design.end - design.start
    flank = round(length * (1 - share) / 2)
    pieces = ((flank, 1), (length - 2 * flank, factor), (flank, 1))
    left, *rest = (
        simulate_ancestry(
            trial.design(bases / trial.options.scale, population_size=size * POPULATION_SIZE),
            3 * trial.seed + index,
        )
        for index, (bases, size) in enumerate(pieces)
    )
    unusual_locus(trial, design, left.concatenate(*rest).simplify(), share)


def unusual_locus(trial: Trial, design: Design, ancestry: tskit.TreeSequence, share: float) -> None:
    truth, options = add_variants(design, ancestry, trial.seed), trial.options
    locus = stretches(design, (0.5 - share / 2, 0.5 + share / 2))
    probes = within(Probes.of(truth), locus)
    true_times = pair_times([truth], probes)[0]

    def report(sampled: np.ndarray, run: tuple[float, str] | None = None) -> None:
        ratio = np.exp(np.mean(np.log(sampled + TIME_OFFSET) - np.log(true_times + TIME_OFFSET)))
        trial.report(
            "the locus", score(true_times, sampled), f"times {ratio:.2f} of the truth (geometric mean)", run
        )

    posterior = trial.sample(design, Observations.of(truth), learn=["history"])
    report(pair_times(posterior, probes))
    flanks = intervals.intersection(intervals.complement(locus), stretches(design, (0, 1)))
    trial.report("its flanks", score_pairs(truth, posterior, within(probes, flanks)))
    if options.singer:
        run = peers.singer(options.singer, peers.case_of(design, truth, options.work), options.singer_draws)
        report(
            np.array([values["pair_time"] for values in run.after_burn_in(probes)]),
            (run.seconds[-1], "SINGER"),
        )


def extreme(
    trial: Trial, alter: Callable[[Observations], Observations] = lambda observed: observed, **keywords: Any
) -> None:
    design = trial.design(**keywords)
    finishes(trial, design, alter(Observations.of(simulate_truth(design, trial.seed))))


def finishes(trial: Trial, design: Design, observed: Observations) -> None:
    """Told the rates, and then the mutation rate alone."""
    for learn in ((), LEARN_ALL):
        check_draws(trial.sample(design, observed, learn, time_limit=EXTREME_SECONDS, draws=10), observed)
        trial.report("", None, f"valid draws; {'N(t) and r learned' if learn else 'told the truth'}")


def cloned(observed: Observations) -> Observations:
    return replace(observed, calls=observed.calls[:, [0] * 56 + [1, 2]])


def invariant(observed: Observations) -> Observations:
    return replace(observed, calls=np.zeros_like(observed.calls))


def empty_arm(trial: Trial) -> None:
    """As on an acrocentric chromosome: 18 stray variants in 14 Mb, then ordinary sequence."""
    arm, ordinary = 14_000_000, trial.design(100_000)
    observed = Observations.of(simulate_truth(ordinary, trial.seed))
    strays = np.sort(trial.rng.choice(arm, 18, replace=False)) + 1
    observed = Observations(
        np.append(strays, observed.positions + arm),
        [("A", "C")] * 18 + observed.alleles,
        np.vstack([np.eye(18, observed.calls.shape[1], dtype=np.int8), observed.calls]),
    )
    finishes(trial, trial.design((arm + ordinary.end - 1) / trial.options.scale), observed)


SCENARIOS: dict[str, Callable[[Trial], None]] = {
    "learned-bottleneck": partial(learned, name="n50-bottleneck"),
    "learned-n50": partial(learned, name="n50"),
    "plain": plain,
    "mask": masked,
    "one-sample-mask": one_sample_masked,
    "missing": missing,
    "unphased": unphased,
    "ancient": partial(plain, alter=with_ancient_quarter, haplotypes=24),
    "serial": serial,
    "hotspots": partial(plain, alter=with_hotspots),
    "large-population": partial(
        plain, length=LENGTH / 25, population_size=1e6, mutation_rate=5e-9, recombination_rate=5e-9
    ),
    "r-over-mu-0.1": partial(plain, recombination_rate=RATE / 10),
    "r-over-mu-10": partial(plain, length=LENGTH / 5, recombination_rate=RATE * 10),
    "unknown-r-over-mu-10": partial(high_rate, ratio=10),
    "unknown-r-over-mu-30": partial(high_rate, ratio=30),
    "call-errors": call_errors,
    "filtered": filtered,
    "sweep": sweep,
    "young-locus": partial(rescaled_locus, factor=0.02, share=0.2),
    "old-locus": partial(rescaled_locus, factor=10, share=0.1),
    "two-haplotypes": partial(extreme, haplotypes=2),
    "clones": partial(extreme, alter=cloned, haplotypes=58, length=100_000),
    "no-variants": partial(extreme, alter=invariant, length=100_000),
    "r-over-mu-0.007": partial(extreme, recombination_rate=RATE * 0.007),
    "r-over-mu-1000": partial(extreme, length=2000, recombination_rate=RATE * 1000),
    "empty-arm": empty_arm,
}


def main() -> None:
    arguments = Arguments(__doc__, SCENARIOS, seeds=[1, 2])
    arguments.add_argument("--yardstick", type=Path, help="the folder of yardstick.py")
    peers.add_arguments(arguments, with_argweaver=False)
    options = arguments.read()

    def run(name: str) -> None:
        for seed in options.seeds:
            with tempfile.TemporaryDirectory() as folder:
                trial = Trial(name, seed, options, Path(folder))
                if name.startswith("learned-") and options.yardstick is None:
                    trial.report("", None, "not run: it needs --yardstick")
                else:
                    SCENARIOS[name](trial)

    print_header(*COLUMNS)
    run_each(options.names, run)


if __name__ == "__main__":
    main()
