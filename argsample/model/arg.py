"""An ARG in discrete time: a first tree, and the events that change it along the genome."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

# The lineage in `slab` above sample `lineage` recombines, and joins the node at `level` above sample
# `target`. Both are named in the tree just before the event; a target of n is the top node.
EVENT = np.dtype(
    [("position", "f8"), ("lineage", "i4"), ("target", "i4"), ("slab", "i4"), ("level", "i4")], align=True
)


@dataclass(frozen=True, eq=False)
class ARG:
    """Covers [start, end). The tree at a position is the one after all events up to and at it.

    In the first tree, sample i's path meets that of `parents[i]` at `levels[i]`, and is from there on
    called the parent's. So a parent's level is above its children's, and paths that reach the top have
    parent n. Level 0 marks a sample that has not been threaded yet.
    """

    start: float
    end: float
    parents: np.ndarray  # int32 [n]
    levels: np.ndarray  # int32 [n]
    events: np.ndarray  # EVENT, in order of position

    @classmethod
    def of_one_sample(cls, start: float, end: float, top: int) -> ARG:
        return cls(start, end, np.array([1], np.int32), np.array([top], np.int32), np.empty(0, EVENT))

    def with_room_for(self, samples: int) -> ARG:
        """The same ARG, among more samples that have not been threaded."""
        present, events = len(self.parents), self.events.copy()
        events["target"][events["target"] == present] = samples
        parents = np.where(self.parents == present, np.int32(samples), self.parents)
        room = (0, samples - present)
        return ARG(self.start, self.end, np.pad(parents, room), np.pad(self.levels, room), events)

    @classmethod
    def joined(cls, pieces: Sequence[ARG]) -> ARG:
        """Neighbouring pieces as one. Each must end in the tree that the next one starts with."""
        first = pieces[0]
        if len(pieces) == 1:
            return first
        # As bytes, because NumPy copies records field by field.
        events = np.concatenate([piece.events.view(np.uint8) for piece in pieces]).view(EVENT)
        return cls(first.start, pieces[-1].end, first.parents, first.levels, events)
