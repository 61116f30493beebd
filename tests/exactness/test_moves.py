"""What every move keeps."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from argsample.kernels import rows
from argsample.kernels.block import Block
from argsample.kernels.check import first_fault
from argsample.kernels.survey import survey
from argsample.mcmc.sweeps import intensity
from argsample.model.arg import ARG, EVENT
from tests.exactness import twins
from tests.exactness.models import NO_PROBES, after_rounds, grid_of, model_of, prior_arg, simulated, threaded
from tests.exactness.strategies import examples, few_samples, many_samples, models, seeds

pins = st.tuples(st.booleans(), st.booleans())


def history_up_to(model, arg, level):
    """Where the trees' lowest levels change, and to what."""
    history = []
    for left, _, tree in twins.trees_of(model, arg):
        if not history or history[-1][1] != tree.levels[: level + 1]:
            history.append((left, tree.levels[: level + 1]))
    return history


def check_moves(model, seed, pinned, moves):
    rng = np.random.default_rng(seed)
    arg = threaded(model, rng) if seed % 2 else prior_arg(model, rng)
    assert first_fault(model, arg) is None
    block, start = Block(model, arg, seed, *pinned), twins.trees_of(model, arg)
    for level in rng.integers(model.grid.top, size=moves).tolist():
        first = int(rng.integers(3))
        block.sweep(level, intensity(model), [first, first + 2] if rng.random() < 0.3 else None)
        before, arg = arg, block.arg
        assert first_fault(model, arg) is None
        assert history_up_to(model, arg, level) == history_up_to(model, before, level)
        statistics = survey(model, arg, NO_PROBES, 0, True)
        assert np.isfinite([statistics.log_prior(model), statistics.log_likelihood]).all()
    end = twins.trees_of(model, arg)
    assert not pinned[0] or end[0][2] == start[0][2]
    assert not pinned[1] or end[-1][2] == start[-1][2]


@examples(150)
@given(models(), seeds, pins)
def test_moves_keep_the_invariants_the_lower_levels_and_the_pins(model, seed, pinned):
    check_moves(model, seed, pinned, 6)


@examples(15)
@given(models(many_samples), seeds, pins)
def test_so_they_do_with_hundreds_of_haplotypes(model, seed, pinned):
    check_moves(model, seed, pinned, 3)


@pytest.mark.skipif(len(rows.available()) < 2, reason="this processor has one instruction set")
@examples(40)
@given(models(few_samples | many_samples), seeds)
def test_instruction_sets_give_identical_draws(model, seed):
    chosen, draws = rows.instruction_set(), []
    try:
        for name in rows.available():
            rows.use(name)
            rng = np.random.default_rng(seed)
            arg = after_rounds(model, threaded(model, rng), 2, rng)
            draws.append((arg.parents.tolist(), arg.levels.tolist(), arg.events.tolist()))
    finally:
        rows.use(chosen)
    assert all(draw == draws[0] for draw in draws)


def test_a_single_rethreading_moves_only_its_own_sample():
    rng = np.random.default_rng(0)
    model, arg = simulated(model_of(grid_of(8), [0] * 6, (0, 1e6), 2e-9, 2e-9), rng)

    def probed(arg, kept):
        trees = [twins.tree_at(twins.trees_of(model, arg), x) for x in np.linspace(0, 1e6, 50)]
        return [[{clade & kept for clade in clades} - {0} for clades in tree.levels] for tree in trees]

    block = Block(model, arg, 0)
    moved = []
    for _ in range(30):
        assert block.sweep(0, intensity(model), [2]) == 6
        assert probed(block.arg, 0b111011) == probed(arg, 0b111011)
        moved.append(probed(block.arg, 0b111111) != probed(arg, 0b111111))
    assert any(moved)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"parents": [3, 4, 0]}, "out of range"),
        ({"parents": [3, 0, 1]}, "does not exist"),
        ({"events": [(7, 0, 1, 1, 1), (6, 0, 1, 1, 1)]}, "out of order"),
        ({"events": [(5, 3, 1, 1, 1)]}, "names a sample"),
        ({"events": [(5, 0, 1, 2, 1)]}, "slab or level"),
        ({"events": [(5, 0, 1, 3, 3)]}, "above the root"),
    ],
)
def test_faults_are_found(change, fault):
    model = model_of(grid_of(4), [0] * 3, (0, 10), 1e-5, 1e-5)
    arg = ARG(0, 10, np.int32([3, 0, 0]), np.int32([4, 1, 2]), np.array([(5, 0, 1, 2, 3)], EVENT))
    arrays = {name: np.array(value, getattr(arg, name).dtype) for name, value in change.items()}
    assert first_fault(model, arg) is None
    assert fault in first_fault(model, replace(arg, **arrays))
