"""Easier densities, under which a first ARG sheds its faults."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from argsample.mcmc.phase import turned_like, weakened
from argsample.mcmc.rounds import resample
from argsample.mcmc.target import ANNEALING, State
from argsample.mcmc.workers import Workers
from argsample.model.model import Model

COOLING = 0.12  # on the recombination rate
LENIENCY = 0.003  # the chance of a repeat mutation between a pair, at least
STRENGTHS = np.linspace(17, 30, 50).round().astype(int).tolist()  # of unphased calls, in each round
LEAST_UNPHASED = 0.2  # of the haplotypes: with fewer, the phased ones guide the rest
ROUNDS = len(STRENGTHS) + 6  # the last ones bring back the events that cooling removed


def tempered(model: Model, cooling: float = COOLING, leniency: float = LENIENCY) -> Model:
    """Recombination is dear and repeat mutation cheap, so that a conflict with an early guess waits for a
    sweep to mend the guess, where it would otherwise be fixed in place by two needless events."""
    least = leniency / (2 * model.pair_time)
    return replace(model, recombination=model.recombination * cooling, least_site_rate=least)


def needs_annealing(model: Model) -> bool:
    return len(model.evidence.sites.unphased) > LEAST_UNPHASED * model.num_haplotypes


def anneal_phase(states: Sequence[State], workers: Workers) -> list[State]:
    """While its calls are weak, a switch error can travel, and meet another."""
    for number, strength in enumerate(STRENGTHS):
        easy = [replace(state, model=tempered(weakened(state.model, strength))) for state in states]
        after = [measured.state for measured in resample(easy, (ANNEALING, number), workers)]
        states = [
            replace(state, arg=new.arg, model=turned_like(state.model, old.model, new.model))
            for state, old, new in zip(states, easy, after, strict=True)
        ]
    for number in range(len(STRENGTHS), ROUNDS):
        states = [measured.state for measured in resample(states, (ANNEALING, number), workers)]
    return list(states)
