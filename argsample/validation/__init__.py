"""Simulations with known genealogies, and the scoring of draws against them."""
