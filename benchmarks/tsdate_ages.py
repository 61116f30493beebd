"""Dates a simulation's sites with tsinfer and tsdate: python tsdate_ages.py TRUTH.trees RATE OUT.trees

It imports nothing of argsample, so that it can run in an environment of its own. tsinfer gets the calls and
the true ancestral alleles.
"""

import sys

import tsdate
import tsinfer
import tskit


def main() -> None:
    truth_path, mutation_rate, output = sys.argv[1:]
    truth = tskit.load(truth_path)
    with tsinfer.SampleData(sequence_length=truth.sequence_length) as data:
        for variant in truth.variants():
            data.add_site(variant.site.position, variant.genotypes, variant.alleles)
    tsdate.date(tsdate.preprocess_ts(tsinfer.infer(data)), mutation_rate=float(mutation_rate)).dump(output)


if __name__ == "__main__":
    main()
