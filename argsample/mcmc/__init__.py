"""The Markov chain: rounds of rethreading on blocks, and the updates of what is learned."""
