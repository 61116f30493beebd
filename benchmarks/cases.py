"""The yardstick's cases, made by its own script."""

import runpy
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import tskit

from argsample.data import Steps


@dataclass(frozen=True, eq=False)
class Case:
    """A simulation on disk: data.vcf, data.sites and truth.trees."""

    folder: Path
    truth: tskit.TreeSequence
    mutation_rate: float
    recombination_rate: float
    sizes: Steps
    error_rate: float = 0.0

    @property
    def size_is_known(self) -> bool:
        """A sampler is told a constant size, and never a history."""
        return len(self.sizes.values) == 1

    @property
    def population_size(self) -> float:
        """The true one, or else the one that diversity implies."""
        from_diversity = self.truth.diversity() / (4 * self.mutation_rate)
        return float(self.sizes.values[0] if self.size_is_known else from_diversity)

    @property
    def told(self) -> dict[str, float | None]:
        """As options of `sample`."""
        return {
            "mutation_rate": self.mutation_rate,
            "recombination_rate": self.recombination_rate,
            "population_size": self.population_size if self.size_is_known else None,
        }


def yardstick_case(yardstick: Path, name: str, seed: int, scale: float, work: Path) -> Case:
    script = runpy.run_path(str(yardstick / "yardstick.py"))
    case = script["CASES"][name]
    case = replace(case, length=round(case.length * scale))
    folder = work / f"{name}-{case.length}-seed{seed}"
    if not (folder / "data.sites").exists():
        script["make"](case, folder, seed)
    times, sizes = np.array(case.sizes, dtype=float).T
    history = Steps(np.append(times, times[-1] + 1), sizes)
    truth = tskit.load(folder / "truth.trees")
    return Case(folder, truth, case.mutation_rate, case.recombination_rate, history, case.error_rate)
