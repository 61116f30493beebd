"""Posterior sampling of ancestral recombination graphs."""
