"""Tables of posterior means, medians and intervals."""
