"""From a user's call to a finished run: options, defaults, schedule and the driving loop."""
