"""Writes a small run with the default model: python -m tests.job.stored_run NEW_FOLDER

Do this once for each format. The stored run of a released format is never written again.
"""

import os
import sys
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

import argsample
from tests.inputs.builders import record, simulate, vcf_text


def write(folder):
    """Two diploids, the second unphased, over just enough bases for a local time scale."""
    records = [
        record(int(variant.site.position) + 1, "{}|{} {}/{}".format(*variant.genotypes.clip(0, 1)))
        for variant in simulate(haplotypes=4, length=1.1e5).variants()
    ]
    folder.mkdir()
    (folder / "in.vcf").write_text(vcf_text(records))
    schedule = {"burn_in": 1, "thin": 1, "draws": 2, "seed": 1, "threads": 1}
    # Neither this computer's paths nor its name are recorded.
    with chdir(folder), patch("os.path.abspath", os.fspath), patch("tskit.provenance.get_environment", dict):
        argsample.sample("in.vcf", output="run", mutation_rate=1.25e-8, **schedule)
    (folder / "run" / ".lock").unlink()


if __name__ == "__main__":
    write(Path(sys.argv[1]))
