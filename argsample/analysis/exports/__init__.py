"""Draws in the formats of other programs."""
