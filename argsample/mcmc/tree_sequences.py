"""Writes states as tskit tables."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

import numpy as np

from argsample.data import Dataset, Steps
from argsample.kernels.refine import refine
from argsample.model.arg import ARG
from argsample.model.model import Model
from argsample.version import __version__

if TYPE_CHECKING:
    import tskit


class Writer:
    """Holds what all draws of one contig share."""

    def __init__(self, dataset: Dataset, base_alleles: np.ndarray) -> None:
        """`base_alleles` is each variant's allele 0 in the model, as an index into the input's alleles."""
        import tskit

        self._positions, self._base_alleles = dataset.positions, base_alleles
        texts = [allele.encode() for alleles in dataset.alleles for allele in alleles]
        self._text = np.frombuffer(b"".join(texts), np.int8)
        self._text_offsets = np.cumsum([0, *map(len, texts)])
        self._first_alleles = np.cumsum([0, *map(len, dataset.alleles)])[:-1]
        self._environment = tskit.provenance.get_environment()
        samples, schema = dataset.samples, tskit.MetadataSchema.permissive_json()
        tables = self._template = tskit.TableCollection(dataset.sequence_length)
        tables.time_units = "generations"
        for table in (tables, tables.individuals, tables.populations, tables.sites):
            table.metadata_schema = schema
        tables.metadata = {"contig": dataset.contig}
        names = dict.fromkeys(samples.populations)
        ids = {name: tables.populations.add_row(metadata={"name": name}) for name in names}
        for name in samples.names:
            tables.individuals.add_row(metadata={"name": name})
        self._individuals = samples.owner.astype(np.int32)
        self._populations = np.array([ids[name] for name in samples.populations], np.int32)[samples.owner]

    def tables(self, model: Model, arg: ARG, seed: int, parameters: dict[str, Any]) -> tskit.TableCollection:
        """Sorted and indexed. `parameters` go into the provenance."""
        times, edges, ancestral, mutations, wrong_calls = refine(model, arg, seed)
        times, renamed = _nodes_by_time(times, edges["parent"], model.num_haplotypes)
        mutations = _in_tskit_order(mutations)
        tables = self._template.copy()
        tables.metadata |= {"local_scale": _scale_record(model)}
        inner = (0, len(times) - model.num_haplotypes)
        tables.nodes.set_columns(
            flags=(np.arange(len(times)) < model.num_haplotypes).astype(np.uint32),
            time=times,
            population=np.pad(self._populations, inner, constant_values=-1),
            individual=np.pad(self._individuals, inner, constant_values=-1),
        )
        state, offsets = self._alleles(np.arange(len(ancestral)), ancestral)
        tables.sites.set_columns(
            self._positions, state, offsets, metadata_schema=repr(tables.sites.metadata_schema)
        )
        if len(wrong_calls):
            tables.sites.packset_metadata(self._marks(wrong_calls))
        state, offsets = self._alleles(mutations["variant"], mutations["allele"])
        tables.mutations.set_columns(
            site=mutations["variant"],
            node=renamed[mutations["node"]],
            time=mutations["time"],
            parent=mutations["parent"],
            derived_state=state,
            derived_state_offset=offsets,
        )
        record = {
            "schema_version": "1.0.0",
            "software": {"name": "argsample", "version": __version__},
            "parameters": parameters,
            "environment": self._environment,
        }
        tables.provenances.add_row(json.dumps(record))
        _set_edges(tables, edges, renamed)
        return tables

    def _alleles(self, variants: np.ndarray, alleles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A ragged column of text. The model's alleles are the base one, then the others in order."""
        base = self._base_alleles[variants]
        chosen = self._first_alleles[variants] + np.where(alleles == 0, base, alleles - (alleles <= base))
        starts = self._text_offsets[chosen]
        lengths = self._text_offsets[chosen + 1] - starts
        offsets = np.append(0, np.cumsum(lengths))
        text = self._text[np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])]
        return text, offsets.astype(np.uint64)

    def _marks(self, wrong_calls: np.ndarray) -> list[bytes]:
        nodes: dict[int, list[int]] = {}
        for variant, node in zip(wrong_calls["variant"].tolist(), wrong_calls["node"].tolist(), strict=True):
            nodes.setdefault(variant, []).append(node)
        marks = [b""] * len(self._positions)
        for variant, wrong in nodes.items():
            marks[variant] = json.dumps({"wrong_calls": sorted(wrong)}).encode()
        return marks


def _scale_record(model: Model) -> dict[str, list[float]]:
    """Times on [edges[i], edges[i + 1]) were multiplied by factors[i]."""
    scale = model.scale or Steps.constant(1, model.start, model.end)
    firsts = np.flatnonzero(np.diff(scale.values, prepend=0))
    return {"edges": scale.edges[[*firsts, -1]].tolist(), "factors": scale.values[firsts].tolist()}


# tskit's own sorting and indexing hold the GIL, and take longer than making the draw.
def _nodes_by_time(times: np.ndarray, parents: np.ndarray, samples: int) -> tuple[np.ndarray, np.ndarray]:
    """The samples' times, then those of the nodes that last a whole base; and each old node's new number."""
    used = np.flatnonzero(np.bincount(parents))
    order = np.append(np.arange(samples), used[np.argsort(times[used])])
    renamed = np.full(len(times), -1, np.int32)
    renamed[order] = np.arange(len(order))
    return times[order], renamed


def _stable_order(keys: np.ndarray) -> np.ndarray:
    """Of whole numbers. Sorting values is several times faster than sorting indices."""
    bits = len(keys).bit_length()
    packed = keys.astype(np.uint64) << bits | np.arange(len(keys), dtype=np.uint64)
    return (np.sort(packed) & (2**bits - 1)).astype(np.int32)


def _set_edges(tables: tskit.TableCollection, edges: np.ndarray, renamed: np.ndarray) -> None:
    """`edges` come in order of their right ends."""
    import tskit

    parent, child = renamed[edges["parent"]], renamed[edges["child"]]
    order = _stable_order(child)
    order = order[_stable_order(parent[order])]
    left, right = edges["left"][order], edges["right"][order]
    tables.edges.set_columns(left=left, right=right, parent=parent[order], child=child[order])
    start = left.min()
    tables.indexes = tskit.TableCollectionIndexes(
        _stable_order(left - start), len(order) - 1 - _stable_order(right[::-1] - start)
    )


def _in_tskit_order(mutations: np.ndarray) -> np.ndarray:
    order = np.lexsort((-mutations["time"], mutations["variant"]))
    place = np.full(len(order) + 1, -1)
    place[order] = np.arange(len(order))
    mutations = mutations.take(order)
    mutations["parent"] = place[mutations["parent"]]
    return mutations
