"""The files of a run folder, version 1. docs/sampling.md describes them."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from argsample.data import Steps
from argsample.errors import InputError
from argsample.runs.record import TRACE_COLUMNS, Checkpoint, ContigDescription, Description, Progress, damaged
from argsample.runs.trace import SERIES
from argsample.version import __version__

FORMAT = 1
RUN, CONTIGS, CHECKPOINT, TRACE = "run.json", "contigs.npz", "checkpoint.npz", "trace.tsv"
_LISTED = ("contig", "start", "end", "tally", "notes")


def write_run(file: BinaryIO, description: Description, progress: Progress | None) -> None:
    record = {
        "format": FORMAT,
        "version": __version__,
        "settings": description.settings | (progress.schedule if progress else {}),
        "contigs": [{name: getattr(contig, name) for name in _LISTED} for contig in description.contigs],
        "options": description.options,
        "fingerprints": description.fingerprints,
    }
    file.write(json.dumps(record, indent=2).encode() + b"\n")


def write_contigs(file: BinaryIO, description: Description) -> None:
    groups = [
        {
            "alleles": _text(contig.alleles),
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
    np.savez(file, progress=_text(asdict(checkpoint.progress)), **arrays)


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
        if not (folder / CHECKPOINT).exists():
            return description, None
        return description, _read_checkpoint(folder, description, with_states)
    except InputError:
        raise
    except Exception as error:  # damaged JSON, zip and NumPy files raise many kinds
        raise damaged(folder, f"{type(error).__name__}: {error}") from error


def _read_description(folder: Path) -> Description:
    record = json.loads((folder / RUN).read_bytes())
    if record["format"] != FORMAT:
        raise InputError(
            f"{folder} has format {record['format']}, from argsample {record['version']}. Upgrade to read it."
        )
    with np.load(folder / CONTIGS) as file:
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
    return Description(
        dict(record["options"]), dict(record["settings"]), dict(record["fingerprints"]), contigs
    )


def _read_checkpoint(folder: Path, description: Description, with_states: bool) -> Checkpoint:
    with np.load(folder / CHECKPOINT) as file:
        record = json.loads(file["progress"].tobytes())
        progress = Progress(
            **record | {"draws": tuple(tuple(map(int, rounds)) for rounds in record["draws"])}
        )
        contigs = list(_groups("contig", file))
        states = list(_groups("state", file)) if with_states else []
    shape = description.settings["chains"], progress.rounds
    for arrays, contig in zip(contigs, description.contigs, strict=True):
        traces_fit = not progress.rounds or all(arrays[name].shape[:2] == shape for name in TRACE_COLUMNS)
        if (
            not traces_fit
            or len(progress.draws) != shape[0]
            or len(arrays["rate_sums"]) != len(contig.recombination_edges)
        ):
            raise ValueError("the checkpoint does not fit the settings")
    return Checkpoint(progress, contigs, states)


def _text(value: object) -> np.ndarray:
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
