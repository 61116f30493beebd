"""Opening files that may be gzipped, with every failure turned into an InputError."""

from __future__ import annotations

import gzip
import io
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from argsample.errors import InputError

FilePath = str | os.PathLike[str]

GZIP_MAGIC = b"\x1f\x8b"


def truncated(path: FilePath, evidence: str) -> InputError:
    return InputError(f"{path} is truncated or damaged: {evidence}. Copy or make the file again.")


@contextmanager
def open_bytes(path: FilePath) -> Iterator[io.BufferedReader | gzip.GzipFile]:
    """The file's contents, decompressed."""
    try:
        with open(path, "rb") as stream:
            yield gzip.GzipFile(fileobj=stream) if stream.peek(2).startswith(GZIP_MAGIC) else stream
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise truncated(path, "its compressed data cannot be read to the end") from error
    except OSError as error:
        raise _unreadable(path, error) from error


def version_of(path: FilePath) -> tuple[int, ...]:
    """Changes when the file does."""
    try:
        status = os.stat(path)
    except OSError as error:
        raise _unreadable(path, error) from error
    return status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns


def _unreadable(path: FilePath, error: OSError) -> InputError:
    return InputError(f"{path} cannot be read: {error.strerror}. Check the path.")


@contextmanager
def open_text(path: FilePath) -> Iterator[io.TextIOWrapper]:
    try:
        with open_bytes(path) as stream, io.TextIOWrapper(stream, encoding="utf-8-sig") as text:
            yield text
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as plain text in UTF-8.") from error


def read_lines(path: FilePath) -> Iterator[str]:
    with open_text(path) as text:
        yield from text
