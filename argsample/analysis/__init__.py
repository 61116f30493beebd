"""From draws to answers: convergence, summaries, exports and the report."""
