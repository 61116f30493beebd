"""Readers that turn genotype files, masks, maps and histories into the containers of `argsample.data`."""

from argsample.inputs.datasets import read_datasets
from argsample.inputs.demography import read_demography
from argsample.inputs.maps import read_mutation_map, read_recombination_map
from argsample.inputs.region import Region, parse_region
from argsample.inputs.statistics import diversity

__all__ = [
    "Region",
    "diversity",
    "parse_region",
    "read_datasets",
    "read_demography",
    "read_mutation_map",
    "read_recombination_map",
]
