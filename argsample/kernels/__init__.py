"""Compiled loops. They take the containers of `argsample.model` and release the GIL."""
