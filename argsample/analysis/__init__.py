"""From draws to answers: convergence, summaries, exports and the report.

Each name is imported on first use, so that the sampler's check of convergence does not load matplotlib.
"""

from argsample.lazy import lazy_names

_MODULE_OF = {
    "Diagnosis": "diagnosis",
    "diagnose": "diagnosis",
    "export_clues": "exports.clues",
    "newick_lines": "exports.newick",
    "export_smc": "exports.smc",
    "vcf_lines": "exports.vcf",
    "write_file": "files",
    "plot_autocorrelation": "reports.chain_plots",
    "plot_traces": "reports.chain_plots",
    "plot_fit": "reports.genome_plots",
    "plot_population_sizes": "reports.genome_plots",
    "plot_tracks": "reports.genome_plots",
    "write_report": "reports.report",
    "plot_trees": "reports.tree_plots",
    "allele_ages": "summaries.allele_ages",
    "coalescence_rates": "summaries.coalescence_rates",
    "population_sizes": "summaries.coalescence_rates",
    "diversity_fit": "summaries.fit",
    "spectrum_fit": "summaries.fit",
    "pair_times": "summaries.pair_times",
    "recombination_rates": "summaries.recombination",
    "track": "summaries.tracks",
    "Table": "table",
}
__all__ = sorted(_MODULE_OF)
__getattr__, __dir__ = lazy_names(__name__, _MODULE_OF, __all__)
