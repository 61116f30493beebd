"""A run's folder. One process writes it at a time, and every file appears whole or not at all."""

from __future__ import annotations

import fcntl
import os
import re
import shlex
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO
from urllib.parse import quote

from argsample.errors import InputError
from argsample.inputs.formats.trees import load_tree_sequence
from argsample.runs import formats
from argsample.runs.posterior import Posterior
from argsample.runs.record import Checkpoint, Description, assemble, damaged

if TYPE_CHECKING:
    import tskit

LOCK, PARTIAL = ".lock", ".partial"
DRAW_NAME = re.compile(r"chain\d+-round\d+\.(trees|tsz)")


def load(folder: str | os.PathLike[str]) -> Posterior:
    """Open a run, finished or not. Its draws are read as they are needed."""
    folder = Path(folder)
    if not holds_run(folder):
        raise InputError(
            f"{folder} is not a run: it has no {formats.RUN}. Give the folder that `sample -o` wrote."
        )
    description, checkpoint = formats.read(folder, with_states=False)
    if checkpoint is None or not checkpoint.progress.num_draws:
        raise InputError(f"{folder} has no draws yet. Wait, or continue it with: {resume_command(folder)}")
    return assemble(description, checkpoint, partial(_load_draw, folder.absolute(), description), folder)


def holds_run(folder: str | os.PathLike[str]) -> bool:
    return os.path.isfile(Path(folder, formats.RUN))


def resume_command(folder: str | os.PathLike[str]) -> str:
    return f"argsample sample --resume -o {shlex.quote(os.fspath(folder))}"


class RunFolder:
    def __init__(self, path: Path, resume: bool) -> None:
        self.path, self._resume = path, resume
        self._lock: BinaryIO | None = None
        self._is_open = False

    def __enter__(self) -> RunFolder:
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_open:
            shutil.rmtree(self.path / PARTIAL, ignore_errors=True)
        if self._lock is not None:
            fcntl.flock(self._lock, fcntl.LOCK_UN)  # a forked worker may still have the file open
            self._lock.close()

    def reopen(self) -> tuple[Description | None, Checkpoint | None]:
        if self._resume and holds_run(self.path):
            with self._explained():
                self._take_lock()
            return formats.read(self.path, with_states=True)
        self._refuse_if_used()
        self._refuse_if_unwritable()
        return None, None

    def open(self, description: Description) -> None:
        if description.settings["compress"]:
            import_module("tszip")  # now, so that it is neither timed as a draw nor imported by two threads
        self._description = description
        with self._explained():
            if self._lock is None:
                self.path.mkdir(parents=True, exist_ok=True)
                self._take_lock()
                self._refuse_if_used()
            shutil.rmtree(self.path / PARTIAL, ignore_errors=True)
            (self.path / PARTIAL).mkdir()
        self._is_open = True
        self._write(self.path / formats.CONTIGS, lambda file: formats.write_contigs(file, description))
        self._write(self.path / formats.RUN, lambda file: formats.write_run(file, description, None))

    def put(self, contig: int, chain: int, number: int, tables: Callable[[], tskit.TableCollection]) -> None:
        path = _draw_path(self.path, self._description, contig, chain, number)
        self._write(path, partial(_dump, tables(), path.suffix == ".tsz"))

    def rehearse(self, tables: Callable[[], tskit.TableCollection]) -> None:
        write = partial(_dump, tables(), bool(self._description.settings["compress"]))
        self._write(self.path / PARTIAL / "rehearsal", write)

    def save(self, checkpoint: Checkpoint) -> None:
        description, progress = self._description, checkpoint.progress
        # Even after a power cut, a checkpoint must find the draws that it lists.
        _sync_folders(*self.path.glob("draws/*/"), self.path / "draws")
        self._write(self.path / formats.CHECKPOINT, lambda file: formats.write_checkpoint(file, checkpoint))
        _sync_folders(self.path)
        kept = {
            _draw_path(self.path, description, contig, chain, number)
            for contig in range(len(description.contigs))
            for chain, rounds in enumerate(progress.draws)
            for number in rounds
        }
        with self._explained():
            for path in set(self.path.glob("draws/*/*")) - kept:
                if DRAW_NAME.fullmatch(path.name):
                    path.unlink()
        if progress.finished:
            self._write(
                self.path / formats.TRACE, lambda file: formats.write_trace(file, description, checkpoint)
            )
            self._write(self.path / formats.RUN, lambda file: formats.write_run(file, description, progress))

    def posterior(self) -> Posterior:
        return load(self.path)

    def _refuse_if_used(self) -> None:
        with self._explained():
            names = set(os.listdir(self.path)) if self.path.exists() else set()
        if LOCK in names:
            names -= {PARTIAL, formats.CONTIGS}  # a run that was killed as it began
        if names - {LOCK}:
            remedy = "continue it with --resume" if formats.RUN in names else "empty it"
            raise InputError(f"{self.path} already exists and is not empty. Choose another RUN, or {remedy}.")

    def _refuse_if_unwritable(self) -> None:
        """Before the input is read, which can take long."""
        with self._explained():
            nearest = next(place for place in (self.path, *self.path.absolute().parents) if place.exists())
            if not nearest.is_dir():
                raise NotADirectoryError(f"{nearest} is not a folder")
            if not os.access(nearest, os.W_OK | os.X_OK):
                raise PermissionError(f"{nearest} is read-only")

    def _take_lock(self) -> None:
        self._lock = open(self.path / LOCK, "ab")  # noqa: SIM115  (held until __exit__)
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"Another process is writing {self.path}. Wait for it, or choose another RUN."
            ) from None

    def _write(self, path: Path, write: Callable[[BinaryIO], None]) -> None:
        partial_path = self.path / PARTIAL / uuid.uuid4().hex
        with self._explained():
            try:
                with open(partial_path, "wb") as file:
                    write(file)
                    file.flush()
                    os.fsync(file.fileno())
                path.parent.mkdir(parents=True, exist_ok=True)
                partial_path.replace(path)
            finally:
                partial_path.unlink(missing_ok=True)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            remedy = "Put that right, or choose another RUN."
            if holds_run(self.path):
                remedy = "Put that right, then continue with --resume."
            if os.path.isfile(self.path / formats.CHECKPOINT):
                remedy = "Its last checkpoint is intact: put that right, then continue with --resume."
            raise InputError(f"Cannot write to {self.path}: {error.strerror or error}. {remedy}") from error


def _sync_folders(*folders: Path) -> None:
    for folder in folders:
        with suppress(OSError):  # some network file systems cannot
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def _draw_path(folder: Path, description: Description, contig: int, chain: int, number: int) -> Path:
    name = "contig-" + quote(description.contigs[contig].contig, safe="")
    suffix = "tsz" if description.settings["compress"] else "trees"
    return folder / "draws" / name / f"chain{chain}-round{number:07}.{suffix}"


def _dump(tables: tskit.TableCollection, compress: bool, file: BinaryIO) -> None:
    import tskit

    if compress:
        import tszip

        tszip.compress(tables.tree_sequence(), file)
        return
    try:
        tables.dump(file)
    except (tskit.LibraryError, tskit.FileFormatError) as error:
        raise OSError(str(error)) from error


def _load_draw(
    folder: Path, description: Description, contig: int, chain: int, number: int
) -> tskit.TreeSequence:
    path = _draw_path(folder, description, contig, chain, number)
    try:
        return load_tree_sequence(path, compressed=path.suffix == ".tsz")
    except InputError as error:
        raise damaged(folder, f"{path.name} is missing or cannot be read") from error
