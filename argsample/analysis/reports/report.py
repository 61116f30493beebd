"""One HTML file that tells whether to trust a run, and what it found."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from argsample.analysis.diagnosis import Diagnosis, diagnose
from argsample.analysis.files import write_file
from argsample.analysis.haplotypes import Haplotypes
from argsample.analysis.reports import markup
from argsample.analysis.reports.chain_plots import plot_autocorrelation, plot_traces
from argsample.analysis.reports.genome_plots import plot_fit, plot_population_sizes, plot_tracks
from argsample.analysis.reports.tree_plots import plot_trees
from argsample.analysis.stretches import Stretch, stretches_of
from argsample.analysis.table import Table
from argsample.errors import InputError
from argsample.runs.posterior import Posterior
from argsample.version import __version__

_MOST_CONTIGS_PLOTTED = 3
_MOST_POPULATION_TRACKS = 4
_MOST_POPULATIONS_PLOTTED = 7  # one for each colour


def write_report(posterior: Posterior, path: str | Path | None = None, *, region: str | None = None) -> Path:
    """Writes the report, by default to report.html in the run's folder, and returns its path.

    The verdict and the tally cover the whole run. Plots cover `region`, or else the three longest contigs.
    """
    if path is None:
        if posterior.folder is None:
            raise InputError("This posterior has no folder. Give the path of the report.")
        path = posterior.folder / "report.html"
    stretches = stretches_of(posterior, region)
    diagnosis = diagnose(posterior)
    body = [
        markup.element("p", diagnosis.verdict, "converged" if diagnosis.converged else "unconverged"),
        *_input(posterior),
        *_convergence(diagnosis),
        *_contigs(posterior, stretches, region),
        *_history(posterior, stretches[0], region),
        *_settings(posterior),
        markup.element("footer", f"Written by argsample {__version__}."),
    ]
    title = "argsample report" + (f": {posterior.folder.resolve().name}" if posterior.folder else "")
    return write_file(path, markup.page(title, body))


def _input(posterior: Posterior) -> Iterator[str]:
    results = posterior.results
    tally: Counter[str] = Counter()
    for result in results:
        tally.update(result.tally)
    yield markup.element("h2", "Input")
    yield markup.table(Table.of(records=list(tally), count=list(tally.values())))
    for note in dict.fromkeys(note for result in results for note in result.notes):
        yield markup.element("p", note)
    yield markup.table(
        Table.of(
            contig=posterior.contigs,
            first_base=[result.start for result in results],
            last_base=[result.end - 1 for result in results],
            haplotypes=[result.draws[0].load().num_samples for result in results],
            sites=[len(result.alleles) for result in results],
            draws=[len(result) for result in results],
            rounds=[result.trace.num_rounds for result in results],
            burn_in=[result.trace.burn_in for result in results],
            thin=[result.trace.thin for result in results],
        )
    )


def _convergence(diagnosis: Diagnosis) -> Iterator[str]:
    yield markup.element("h2", "Convergence")
    yield markup.table(diagnosis.global_traces)
    if len(diagnosis.stretches):
        yield markup.element("p", "These stretches mix badly (BED coordinates):")
        yield markup.table(diagnosis.stretches)


def _contigs(posterior: Posterior, stretches: list[Stretch], region: str | None) -> Iterator[str]:
    longest = sorted(stretches, key=lambda stretch: stretch.left - stretch.right)[:_MOST_CONTIGS_PLOTTED]
    if len(longest) < len(stretches):
        yield markup.element("p", "Plots show the longest contigs. For another, give a region.")
    for stretch in longest:
        contig = Posterior([stretch.result], posterior.settings)
        yield markup.element("h2", f"Contig {stretch.result.contig}")
        yield markup.figure(
            plot_traces(contig), "Traces. After the shaded burn-in, the chains should overlap."
        )
        yield markup.figure(
            plot_autocorrelation(contig), "Autocorrelation after burn-in. It should fall to zero."
        )
        yield markup.figure(
            plot_tracks(contig, region=region),
            "Times along the genome, with medians and 90% intervals. RTH is half-TMRCA over TMRCA, and is "
            "low after a partial sweep. Grey windows are mostly not callable.",
        )
        sizes = Counter(Haplotypes.of(stretch.result).populations)
        largest = dict(sizes.most_common(_MOST_POPULATION_TRACKS))
        labels = [label for label in sizes if largest.get(label, 0) > 2]  # in the other plots' order
        if labels and len(sizes) > 1:  # pooling hides a sweep that is in one population only
            plot = plot_tracks(contig, ["half-tmrca", "rth"], population=labels, region=region)
            yield markup.figure(plot, "The same within the largest populations.")
        yield markup.figure(plot_trees(contig, region=region), "Local trees of the last draw.")
        yield markup.figure(
            plot_fit(contig, region=region),
            "Observed against fitted diversity and frequency spectrum. Bands are 90% intervals of the "
            "expected value, so observations scatter more widely than they do.",
        )


def _history(posterior: Posterior, first: Stretch, region: str | None) -> Iterator[str]:
    sizes = Counter(Haplotypes.of(first.result).populations)
    largest = [label for label, size in sizes.most_common(_MOST_POPULATIONS_PLOTTED) if size > 1]
    yield markup.element("h2", "Population history")
    if not largest:
        yield markup.element("p", "No population has two haplotypes, so none has a size to estimate.")
        return
    caption = "Diploid size from pair coalescence rates, with medians and 90% intervals."
    if len(largest) < len(sizes):
        caption += " Only the populations with the most haplotypes are shown."
    population = largest if len(largest) < len(sizes) else None
    yield markup.figure(plot_population_sizes(posterior, population=population, region=region), caption)


def _settings(posterior: Posterior) -> Iterator[str]:
    given = {name: str(value) for name, value in posterior.settings.items() if value is not None}
    yield markup.element("h2", "Settings")
    yield markup.table(Table.of(option=list(given), value=list(given.values())))
