"""The density that the sampler leaves invariant: see docs/model.md."""
