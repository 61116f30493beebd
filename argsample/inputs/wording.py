"""Phrases that messages share."""

from collections.abc import Iterable


def listing(names: Iterable[str], most: int = 5) -> str:
    """The first few names, and how many are left out."""
    quoted = [f"'{name}'" for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return (", ".join(quoted[:most]) or "none") + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
