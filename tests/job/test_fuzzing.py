"""Damaged files either work or raise InputError. FUZZ_CASES sets how many are tried of each kind."""

import json
import os
import random
import re
import shutil
from contextlib import suppress

import numpy as np
import pytest

import argsample
from argsample import InputError
from tests.job.builders import MODEL, short_run, write_vcf

CASES = int(os.environ.get("FUZZ_CASES", 40))
WORDS = [
    b"",
    b"0",
    b"-1",
    b"nan",
    b"inf",
    b"1e400",
    b"1e-320",
    b"9" * 25,
    b"0.5",
    b".",
    b"N",
    b"x",
    b"#",
    b">",
]
WORDS += [b"\n", b"\t", b",", b'"', b"\0", b"\xff", "\N{SUPERSCRIPT TWO}".encode(), b"[", b"{", b":"]
VALUES = [None, True, -1, 0, 3, 10**30, 0.5, float("nan"), "", "x", "a\0", [], [1], [[]], {}, {"a": 1}]
TEXTS = {
    "source-fasta": ">a x\nACGTACGTAC\nGT\n>b\nACGTACCTACGT\n>c\nAYGTNCCTAC-T\n",
    "source-sites": "NAMES\ta_1\ta_2\tb\nREGION\tchr1\t1\t1000\nPOPS\t0\t0\t1\n10\tAAC\n200\tGTN\n",
    "source-vcf": None,
    "samples": "name\tpopulation\tage\na\tP\t0\nb\tQ\t100\n",
    "populations": "sample,pop\na,P\nb,Q\nc,Q\n",
    "exclude": "track name=x\n1\t100\t2000\n1\t9000\t9500\n",
    "sample_masks": "a mask.bed\n",
    "ancestral": ">1 x\n" + "A" * 30_001 + "\n",
    "recombination_map-hapmap": "Chr Position Rate Map\n1 1 1.0 0\n1 10000 2.0 0.01\n1 30000 0 0.05\n",
    "recombination_map-plink": "1 . 0 1\n1 . 0.01 10000\n1 . 0.05 30000\n",
    "mutation_map": "1\t0\t10000\t1e-8\n1\t10000\t30000\t2e-8\n",
    "demography-table": "time size\n0 10000\n500 2000\n",
    "demography-demes.yaml": "time_units: generations\ndemes:\n- name: A\n  epochs:\n"
    "  - {start_size: 1000, end_time: 50}\n  - {end_size: 2000}\n",
}
REPLACES = {"recombination_map": "recombination_rate", "mutation_map": "mutation_rate"}
REPLACES["demography"] = "population_size"


def mutated(data, rng):
    words = re.split(rb"([\s,|:]+)", data)
    for _ in range(rng.randint(1, 3)):
        index = rng.randrange(len(words))
        words[index] = rng.choice([rng.choice(WORDS), rng.choice(words), words[index][:-1]])
    data = b"".join(words)
    return data[: rng.randint(0, len(data))] if rng.random() < 0.15 else data


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("kind", TEXTS)
def test_text_inputs(kind, vcf, tmp_path):
    (tmp_path / "mask.bed").write_text(TEXTS["exclude"])
    option, path, rng = kind.split("-")[0], tmp_path / kind, random.Random(kind)
    options = {"source": vcf, **MODEL, option: path}
    options.pop(REPLACES.get(option), None)
    data = (TEXTS[kind] or write_vcf(path, length=5e3).read_text()).encode()
    path.write_bytes(data)
    assert argsample.inspect(**options).contigs
    for _ in range(CASES):
        path.write_bytes(mutated(data, rng))
        with suppress(InputError):
            assert argsample.inspect(**options).forecast.events >= 0


def with_one_value_changed(value, rng):
    if not (isinstance(value, dict | list) and value) or rng.random() < 0.05:
        return rng.choice(VALUES)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = with_one_value_changed(value[key], rng)
    if rng.random() < 0.05:
        del value[key]
    return value


def changed_array(name, array, rng):
    if name.endswith(("progress", "alleles")):
        record = with_one_value_changed(json.loads(array.tobytes()), rng)
        return np.frombuffer(json.dumps(record).encode(), np.uint8)
    if not array.size or rng.random() < 0.3:
        return rng.choice([array[:-1], array[None], np.zeros(array.shape, np.int8), np.array("x")])
    column = array[rng.choice(array.dtype.names)] if array.dtype.names else array
    numbers = [-1, 0, 1, 5, 127, *([np.nan, np.inf] if column.dtype.kind == "f" else [])]
    column.flat[rng.randrange(column.size)] = rng.choice(numbers)
    return array


def damage(path, rng):
    data = path.read_bytes()
    if rng.random() < 0.15:
        cut = rng.randrange(len(data))
        path.write_bytes(data[:cut] + rng.choice([b"", bytes([data[cut] ^ 1]) + data[cut + 1 :]]))
    elif path.suffix == ".json":
        path.write_text(json.dumps(with_one_value_changed(json.loads(data), rng)))
    else:
        with np.load(path) as file:
            arrays = dict(file)
        name = rng.choice([*arrays, *["progress"] * 8 * ("progress" in arrays)])
        np.savez(path, **arrays | {name: changed_array(name, arrays[name], rng)})


@pytest.mark.parametrize("name", ["run.json", "contigs.npz", "checkpoint.npz"])
def test_run_folders(name, tmp_path, run):
    vcf, rng = write_vcf(tmp_path / "in.vcf", length=1e4, separator="/"), random.Random(name)
    options = {"population_size": None, "recombination_rate": None, "burn_in": 1, "thin": 1, "draws": 2}
    short_run(vcf, tmp_path / "sound", **options)
    refused = 0
    for _ in range(CASES):
        shutil.rmtree(run, ignore_errors=True)
        shutil.copytree(tmp_path / "sound", run)
        damage(run / name, rng)
        with suppress(InputError):
            posterior = argsample.load(run)
            assert posterior[0].num_samples == 6 and argsample.diagnose(posterior).verdict
        try:
            assert len(argsample.sample(output=run, resume=True, draws=4, threads=1, time_limit=5)) > 0
        except InputError:
            refused += 1
    assert refused > 0
