"""The files of a run folder, version 1. docs/sampling.md describes them."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from argsample.data import Steps
from argsample.errors import InputError
from argsample.runs.record import Checkpoint, ContigDescription, Description, Progress, damaged
from argsample.runs.trace import SERIES
from argsample.version import __version__

FORMAT = 1
RUN, CONTIGS, CHECKPOINT, TRACE = "run.json", "contigs.npz", "checkpoint.npz", "trace.tsv"
_JSON_FIELDS = ("contig", "start", "end", "tally", "notes")  # of a contig; the rest are in CONTIGS


def write_run(file: BinaryIO, description: Description, progress: Progress | None) -> None:
    record = {
        "format": FORMAT,
        "version": __version__,
        "settings": description.settings | (progress.schedule if progress else {}),
        "contigs": [{name: getattr(contig, name) for name in _JSON_FIELDS} for contig in description.contigs],
        "options": description.options,
        "fingerprints": description.fingerprints,
    }
    file.write(json.dumps(record, indent=2).encode() + b"\n")


def write_contigs(file: BinaryIO, description: Description) -> None:
    groups = [
        {
            "alleles": _json_array(contig.alleles),
            "visibility_edges": contig.visibility.edges,
            "visibility": contig.visibility.values,
            "mutation_edges": contig.mutation_rate.edges,
            "mutation": contig.mutation_rate.values,
            "recombination_edges": contig.recombination_edges,
            "probes": contig.probes,
        }
        for contig in description.contigs
    ]
    np.savez(file, **_flat("contig", groups))


def write_checkpoint(file: BinaryIO, checkpoint: Checkpoint) -> None:
    arrays = _flat("contig", checkpoint.contigs) | _flat("state", checkpoint.states)
    np.savez(file, progress=_json_array(asdict(checkpoint.progress)), **arrays)


def write_trace(file: BinaryIO, description: Description, checkpoint: Checkpoint) -> None:
    file.write("\t".join(["contig", "chain", "round", *SERIES]).encode() + b"\n")
    for contig, arrays in zip(description.contigs, checkpoint.contigs, strict=True):
        for chain, rows in enumerate(np.stack([arrays[name] for name in SERIES], axis=-1).tolist()):
            for number, row in enumerate(rows, 1):
                fields = [contig.contig, str(chain), str(number), *(f"{value:.10g}" for value in row)]
                file.write("\t".join(fields).encode() + b"\n")


def read(folder: Path, with_states: bool) -> tuple[Description, Checkpoint | None]:
    try:
        description = _read_description(folder)
        # A run that has once finished and lost its checkpoint must not start again over its draws.
        if not ((folder / CHECKPOINT).exists() or (folder / TRACE).exists()):
            return description, None
        return description, _read_checkpoint(folder, description, with_states)
    except InputError:
        raise
    except FileNotFoundError as error:
        raise damaged(folder, f"{error.filename} is missing") from error
    except Exception as error:  # damaged JSON, zip and NumPy files raise many kinds
        raise damaged(folder, f"{type(error).__name__}: {error}") from error


def _read_description(folder: Path) -> Description:
    record = json.loads((folder / RUN).read_bytes())
    if record["format"] != FORMAT:
        raise InputError(
            f"{folder} has format {record['format']}, from argsample {record['version']}. Upgrade to read it."
        )
    with open(folder / CONTIGS, "rb") as stream, np.load(stream) as file:
        contigs = [
            ContigDescription(
                **listed | {"notes": tuple(listed["notes"])},
                alleles=list(map(tuple, json.loads(arrays["alleles"].tobytes()))),
                visibility=Steps(arrays["visibility_edges"], arrays["visibility"]),
                mutation_rate=Steps(arrays["mutation_edges"], arrays["mutation"]),
                recombination_edges=arrays["recombination_edges"],
                probes=arrays["probes"],
            )
            for listed, arrays in zip(record["contigs"], _groups("contig", file), strict=True)
        ]
    if not contigs or not all(map(_is_sound, contigs)) or "compress" not in record["settings"]:
        raise ValueError("a setting is missing, or a contig is misstated")
    return Description(
        dict(record["options"]), dict(record["settings"]), dict(record["fingerprints"]), contigs
    )


def _is_sound(contig: ContigDescription) -> bool:
    texts, steps = (contig.contig, *contig.notes), (contig.visibility, contig.mutation_rate)
    edges = [contig.recombination_edges, *(each.edges for each in steps)]
    arrays = [contig.probes, *edges, *(each.values for each in steps)]
    return (
        all(isinstance(text, str) for text in texts)
        and _are_counts(contig.start, contig.end - contig.start - 1, *contig.tally.values())
        and all(array.ndim == 1 and np.isfinite(array).all() for array in arrays)
        and all(len(each) > 1 and (np.diff(each) > 0).all() for each in edges)
        and all(len(each.edges) == len(each.values) + 1 for each in steps)
    )


def _are_counts(*values: object) -> bool:
    return all(isinstance(value, int) and 0 <= value < 2**63 for value in values)


def _read_checkpoint(folder: Path, description: Description, with_states: bool) -> Checkpoint:
    with open(folder / CHECKPOINT, "rb") as stream, np.load(stream) as file:
        record = json.loads(file["progress"].tobytes())
        progress = Progress(**record | {"draws": tuple(map(tuple, record["draws"]))})
        contigs = list(_groups("contig", file))
        states = list(_groups("state", file)) if with_states else []
    _check_progress(progress, description.settings["chains"])
    for arrays, contig in zip(contigs, description.contigs, strict=True):
        _check_columns(arrays, contig, progress)
    return Checkpoint(progress, contigs, states)


def _check_progress(progress: Progress, chains: int) -> None:
    burn_in = 0 if progress.burn_in is None else progress.burn_in
    counts = [len(rounds) for rounds in progress.draws]
    if not (
        _are_counts(burn_in, progress.thin - 1, progress.next_check, progress.rounds)
        and len(counts) == chains
        and counts[0] == max(counts)
        and (progress.burn_in is not None if counts[0] else not progress.finished)
        and all(_are_counts(*rounds) for rounds in progress.draws)
        and all(
            a < b for own in progress.draws if own for a, b in pairwise([burn_in, *own, progress.rounds + 1])
        )
    ):
        raise ValueError("the checkpoint's schedule is impossible")


def _check_columns(arrays: dict[str, np.ndarray], contig: ContigDescription, progress: Progress) -> None:
    windows = len(contig.recombination_edges) - 1
    shapes: dict[str, tuple[int, ...]] = {
        "recombination_rate": (windows,),
        "rate_sums": (len(arrays["rate_sums"]), 2 + windows),
    }
    if progress.rounds:
        rows = len(progress.draws), progress.rounds
        shapes |= dict.fromkeys(SERIES, rows)
        shapes |= dict.fromkeys(("pair_times", "root_times"), (*rows, len(contig.probes)))
        shapes |= dict.fromkeys(("size_times", "sizes"), (*rows, arrays["sizes"].shape[2]))
    for name, shape in shapes.items():
        if arrays[name].shape != shape or arrays[name].dtype.kind != "f":
            raise ValueError(f"the checkpoint's {name} do not fit the settings")


def _json_array(value: object) -> np.ndarray:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def _flat(kind: str, groups: Any) -> dict[str, Any]:
    return {
        f"{kind}{index}/{name}": array for index, group in enumerate(groups) for name, array in group.items()
    }


def _groups(kind: str, file: Any) -> Iterator[dict[str, np.ndarray]]:
    groups: dict[int, dict[str, np.ndarray]] = {}
    for key in file.files:
        if key.startswith(kind):
            index, name = key.removeprefix(kind).split("/")
            groups.setdefault(int(index), {})[name] = file[key]
    return (groups[index] for index in range(len(groups)))
