"""A chain's state as named arrays, and back, with every value checked before a kernel can read it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from argsample.kernels.check import first_fault
from argsample.mcmc.target import State
from argsample.model.arg import ARG, EVENT
from argsample.model.grid import Grid


def pack(state: State) -> dict[str, np.ndarray]:
    model, arg = state.model, state.arg
    arrays = {
        "times": model.grid.times,
        "hazards": model.grid.hazards,
        "parents": arg.parents,
        "levels": arg.levels,
        "events": arg.events,
    }
    if state.background is not None:
        arrays |= {"background": state.background, "recombination": model.recombination.values}
    if model.scale is not None:
        arrays["scale"] = model.scale.values
    if model.patches is not None:
        arrays["patches"] = model.patches.values
    if model.evidence.sites.phasing is not None:
        arrays["calls"] = model.evidence.sites.calls
    return arrays


def unpack(blank: State, arrays: dict[str, np.ndarray]) -> State:
    """`blank` has the same target and key. Raises ValueError if the arrays are not a state of that target."""
    model = blank.model
    samples = np.empty(model.num_haplotypes, np.int32)
    expected = pack(blank) | {"parents": samples, "levels": samples}
    expected["events"] = np.empty(np.size(arrays.get("events", ())), EVENT)
    for name, like in expected.items():
        array = arrays.get(name)
        if array is None or (array.shape, array.dtype) != (like.shape, like.dtype):
            raise ValueError(f"its {name} are missing or misshapen")
        rising = np.diff(array, prepend=-1) if name == "times" else array
        if like.dtype == float and not np.all((rising > 0) & np.isfinite(rising)):
            raise ValueError(f"its {name} are out of range")
    arrays = {name: np.ascontiguousarray(arrays[name]) for name in expected}
    model = replace(model, grid=Grid(arrays["times"], arrays["hazards"]))
    for name in arrays.keys() & {"recombination", "scale", "patches"}:
        model = replace(model, **{name: replace(getattr(model, name), values=arrays[name])})
    if "calls" in arrays:
        model = model.with_calls(arrays["calls"].clip(-127))
    if model.grid.times[0] != 0 or not np.array_equal(model.bottoms, blank.model.bottoms):
        raise ValueError("its times do not fit the samples' ages")
    if model.grid.hazards.max() > -np.log(np.finfo(np.float32).tiny):
        raise ValueError("its hazards are beyond single precision")
    arg = ARG(model.start, model.end, arrays["parents"], arrays["levels"], arrays["events"])
    if fault := first_fault(model, arg):
        raise ValueError(fault)
    if model.expected_events > 1000 * (len(arg.events) + 1000):  # the next sweep would never end
        raise ValueError("its rates are far too high for its ARG")
    return replace(blank, model=model, arg=arg, background=arrays.get("background"))
