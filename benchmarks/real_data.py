"""Public data sets, each with a check: python -m benchmarks.real_data --data DIR [NAME ...]

Each run is the command `argsample sample`. The larger ones have a time limit, which --set time_limit=None
lifts. --scale shrinks a region about its point of interest.
"""

import tempfile
from argparse import Namespace
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cyvcf2
import numpy as np

import argsample
from argsample.analysis.chain_statistics import rhat_and_ess
from argsample.analysis.files import write_file
from argsample.inputs import read_datasets, read_recombination_map
from argsample.validation.local_trees import LocalTrees
from argsample.validation.quantities import POSITIONS
from argsample.validation.scores import score
from benchmarks.harness import (
    Arguments,
    Cost,
    print_header,
    print_row,
    run_each,
    sample_in_process_of_its_own,
    verdict,
)

HUMAN, INSECT, SPARROW = 1.25e-8, 3.5e-9, 4.6e-9
LCT, LCT_SPAN = 136_608_646, ("2", 136_401_418, 136_699_902)
HOTSPOT, CHR20_SPAN = 1_917_209, ("20", 1_000_226, 3_999_849)
PANEL = "1kg-lct/integrated_call_samples_v3.20130502.ALL.panel"
CHR20_MAP, CHR20_MASK = "1kg-chr20/chr20.hapmap.txt", "1kg-chr20/chr20.pilot_mask.accessible.bed"
AGREEING_RHAT = 1.1


@dataclass(eq=False)
class Check:
    name: str
    seed: int
    options: Namespace
    folder: Path

    def path(self, name: str) -> Path:
        return self.options.data / name

    def region(self, span: tuple[str, int, int], focus: int) -> str:
        start, end = (round(focus + (edge - focus) * min(self.options.scale, 1)) for edge in span[1:])
        return f"{span[0]}:{start}-{end}"

    def people(self, source: str, count: int, including: str | None = None) -> Path:
        """Spread evenly through the file."""
        names = cyvcf2.VCF(str(self.path(source))).samples
        chosen = names[:: len(names) // count][:count]
        return write_file(self.folder / "people.txt", {*chosen, including or chosen[0]})

    def sample(self, source: str, **keywords: Any) -> tuple[argsample.Posterior, Cost]:
        settings = {"seed": self.seed} | keywords | self.options.sampler
        return sample_in_process_of_its_own(
            Path(tempfile.mkdtemp(dir=self.folder)), self.path(source), **settings
        )

    def report(self, run: tuple[argsample.Posterior, Cost] | None, finding: str, expected: str) -> None:
        print_row(self.name, self.seed, f"{run[1]}; {verdict(run[0])}" if run else "", finding, expected)


def lactase_finding(posterior: argsample.Posterior) -> str:
    clades, ages, others = [], [], []
    for draw in posterior:
        tree, variant = draw.at(LCT), next(draw.variants(left=LCT, right=LCT + 1))
        carries = variant.states() == "A"
        ancestor = tree.mrca(*np.flatnonzero(carries).tolist())
        clades.append(tree.num_samples(ancestor) == carries.sum())
        ages.append(tree.time(ancestor))
        pairs = np.flatnonzero(~carries)[np.transpose(np.triu_indices(np.count_nonzero(~carries), 1))]
        others.append(LocalTrees.of(draw, np.array([LCT])).pair_times(pairs).mean())
    low, median, high = np.quantile(ages, [0.05, 0.5, 0.95])
    return (
        f"{carries.sum()} carriers of A are a clade in {np.mean(clades):.0%} of draws, aged {median:,.0f} "
        f"({low:,.0f} to {high:,.0f}), under 2,000 in {np.mean(np.less(ages, 2000)):.0%}; "
        f"two others meet at {np.mean(others):,.0f}"
    )


def lct(check: Check) -> None:
    source, region = "1kg-lct/lct.ceu10_yri10.vcf.gz", check.region(LCT_SPAN, LCT)
    run = check.sample(
        source, region=region, mutation_rate=HUMAN, recombination_rate=1.6e-9, populations=check.path(PANEL)
    )
    check.report(run, lactase_finding(run[0]), "one clade, under 2,000 generations in most draws")
    for population, expected in (("CEU", "low"), ("YRI", "not low")):
        rows = argsample.track(run[0], ["rth", "half-tmrca"], population=population)
        rth, half = rows.where((rows["start"] < LCT) & (rows["end"] >= LCT))["median"]
        check.report(None, f"{population} at the site: RTH {rth:.3f}, half-TMRCA {half:,.0f}", expected)


def lct_500(check: Check) -> None:
    source = "1kg-lct/lct.phased.vcf.gz"
    run = check.sample(
        source,
        region=check.region(LCT_SPAN, LCT),
        samples=check.people(source, 250),
        mutation_rate=HUMAN,
        recombination_map=check.path("1kg-lct/chr2.hapmap.txt"),
        include=check.path("1kg-lct/chr2.pilot_mask.accessible.bed"),
        time_limit=45,
    )
    check.report(run, lactase_finding(run[0]), "finishes; one young clade")


def lct_thinned(check: Check) -> None:
    source = "1kg-lct/lct.eur.unphased.vcf.gz"
    try:
        argsample.inspect(check.path(source), mutation_rate=HUMAN)
        check.report(None, "accepted", "refused as thinned")
    except argsample.InputError as error:
        check.report(
            None, f"refused: {str(error).replace(str(check.path(source)), 'it')}", "refused as thinned"
        )
    settings = {"samples": check.people(source, 20), "region": check.region(LCT_SPAN, LCT), "time_limit": 5}
    run = check.sample(source, mutation_rate=HUMAN, variant_fraction=0.3, **settings)
    check.report(run, f"{len(run[0])} draws of 20 people", "finishes with --variant-fraction")


def chr20(check: Check) -> None:
    source = "1kg-chr20/reference.vcf.gz"
    files = {"recombination_map": check.path(CHR20_MAP), "include": check.path(CHR20_MASK)}
    region, people = check.region(CHR20_SPAN, HOTSPOT), check.people(source, 50)
    run = check.sample(source, region=region, samples=people, mutation_rate=HUMAN, time_limit=60, **files)
    check.report(run, f"{len(run[0])} draws of 50 people, {run[0][0].num_sites:,} sites", "finishes")


def chr20_hotspots(check: Check) -> None:
    source, region = "1kg-chr20/reference.vcf.gz", check.region(("20", 1_600_001, 2_200_000), HOTSPOT)
    settings = {"region": region, "samples": check.people(source, 20), "include": check.path(CHR20_MASK)}
    run = check.sample(source, mutation_rate=HUMAN, time_limit=60, **settings)
    [dataset] = read_datasets(check.path(source), **settings)
    rows = argsample.recombination_rates(run[0], window=5000)
    edges = np.append(rows["start"], rows["end"][-1]) + 1
    mapped = read_recombination_map(check.path(CHR20_MAP), dataset).means(edges)
    found, peak = rows["mean"], rows["mean"].argmax()
    hottest = np.argsort(mapped)[-max(len(mapped) // 10, 1) :]
    rank = np.count_nonzero(found >= found[edges.searchsorted(HOTSPOT, "right") - 1])
    finding = (
        f"highest at {edges[peak]:,}-{edges[peak + 1] - 1:,}; {HOTSPOT:,} ranks {rank} of {len(found)}; "
        f"correlation with the map {np.corrcoef(found, mapped)[0, 1]:.2f} "
        f"in 5 kb windows; its hottest tenth has {found[hottest].sum() / found.sum():.0%} of the rate"
    )
    check.report(
        run,
        finding,
        f"without the map, recombinations gather at its hotspots; the strongest is at {HOTSPOT:,}",
    )


def chr20_bcf(check: Check) -> None:
    source, region = "1kg-chr20/unphased.bcf", check.region(("20", 1_800_001, 2_000_000), HOTSPOT)
    people = check.people(source, 10, including="NA12878")
    run = check.sample(source, region=region, samples=people, mutation_rate=HUMAN, time_limit=5)
    check.report(run, f"{len(run[0])} draws, with the unphased NA12878", "finishes")


def seeds_agree(check: Check, source: str, **keywords: Any) -> None:
    """One chain from each of two seeds."""
    runs = [check.sample(source, chains=1, seed=2 * check.seed + offset, **keywords) for offset in (0, 1)]
    probes, count = runs[0][0].trace.probe_positions, min(len(posterior) for posterior, _ in runs)
    times = [[LocalTrees.of(draw, probes).root_times for draw in posterior][-count:] for posterior, _ in runs]
    rhat, _ = rhat_and_ess(np.moveaxis(times, 2, 0))
    rates = " and ".join(f"{posterior.result.recombination_rate.mean:.2g}" for posterior, _ in runs)
    finding = (
        f"R-hat of root times under {AGREEING_RHAT} at {np.mean(rhat < AGREEING_RHAT):.0%} of probes; "
        f"r {rates}; each seed {runs[0][1]}, {verdict(runs[0][0])}"
    )
    check.report(None, finding, "90% or more")


def anopheles(check: Check) -> None:
    region = check.region(("X", 80, 54_243), 80)
    seeds_agree(
        check, "anopheles-chrX/ag1000g.chrX.vcf.gz", region=region, mutation_rate=INSECT, time_limit=60
    )


def sparrow(check: Check) -> None:
    source = "sparrow-chr24/P_dom_chr24_phased.vcf.gz"
    [whole] = read_datasets(check.path(source))
    region = check.region((whole.contig, whole.start, whole.end - 1), (whole.start + whole.end) // 2)
    seeds_agree(check, source, region=region, mutation_rate=SPARROW, ancestral="AA", time_limit=240)


def kreitman(check: Check) -> None:
    run = check.sample("kreitman-adh/kreitmanAdh.fa", mutation_rate=INSECT)
    rows = argsample.track(run[0])
    check.report(
        run,
        f"90% intervals of root times span a factor of {np.median(rows['upper'] / rows['lower']):.1f}",
        "wide",
    )


def argweaver_example(check: Check) -> None:
    run = check.sample(
        "argweaver-sim1/sim1.sites", mutation_rate=1.8e-8, recombination_rate=1.6e-8, population_size=1e4
    )
    positions = (np.arange(POSITIONS) + 0.5) * 100_000 / POSITIONS
    truth = root_times_of_arg(check.path("argweaver-sim1/sim1.arg"), positions)
    found = score(truth, np.array([LocalTrees.of(draw, positions + 1).root_times for draw in run[0]]))
    check.report(
        run,
        f"{found.cover90:.0%} of true root times in the 90% intervals; bias {found.bias:+.0%}",
        "about 90%",
    )


def root_times_of_arg(path: Path, positions: np.ndarray) -> np.ndarray:
    """From ARGweaver's .arg format, in which a recombination node has a left and a right parent."""
    rows = [line.split("\t") for line in path.read_text().splitlines()[2:]]
    ages = {row[0]: float(row[2]) for row in rows}
    parents = {row[0]: (float(row[3]), row[4].split(",")) for row in rows}

    def lineage(node: str, position: float) -> set[str]:
        nodes = set()
        while node:
            nodes.add(node)
            breakpoint_at, above = parents[node]
            node = above[0 if position < breakpoint_at else -1]
        return nodes

    tips = [row[0] for row in rows if row[1] == "gene"]
    return np.array(
        [min(map(ages.get, set.intersection(*(lineage(tip, x) for tip in tips)))) for x in positions]
    )


def specification(check: Check) -> None:
    """Any other exception fails the check."""
    outcomes: Counter[str] = Counter()
    for path in sorted(check.path("hts-specs-vcf").rglob("*.vcf")):
        try:
            argsample.sample(
                path, mutation_rate=HUMAN, draws=2, burn_in=1, thin=1, threads=1, seed=check.seed
            )
            outcomes["results"] += 1
        except argsample.InputError:
            outcomes["messages"] += 1
    check.report(None, f"{outcomes['results']} results, {outcomes['messages']} messages", "no traceback")


CHECKS = {
    check.__name__.replace("_", "-"): check
    for check in (
        lct,
        lct_500,
        lct_thinned,
        chr20,
        chr20_hotspots,
        chr20_bcf,
        anopheles,
        sparrow,
        kreitman,
        argweaver_example,
        specification,
    )
}


def main() -> None:
    arguments = Arguments(__doc__, CHECKS, seeds=[1])
    arguments.add_argument("--data", type=Path, required=True, help="the folder of the data sets")
    options = arguments.read()

    def run(name: str) -> None:
        for seed in options.seeds:
            with tempfile.TemporaryDirectory() as folder:
                CHECKS[name](Check(name, seed, options, Path(folder)))

    print_header("data", "seed", "run", "found", "expected")
    run_each(options.names, run)


if __name__ == "__main__":
    main()
