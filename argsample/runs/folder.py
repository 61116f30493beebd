"""A run's folder. One process writes it at a time, and every file appears whole or not at all."""

from __future__ import annotations

import fcntl
import os
import shlex
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from argsample.errors import InputError
from argsample.runs import formats
from argsample.runs.draw_files import DRAWS, DrawFiles
from argsample.runs.posterior import Posterior
from argsample.runs.record import Checkpoint, Description, assemble, damaged

if TYPE_CHECKING:
    import tskit

LOCK, PARTIAL = ".lock", ".partial"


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
    return assemble(description, checkpoint, DrawFiles(folder.absolute(), description).load, folder)


def holds_run(folder: str | os.PathLike[str]) -> bool:
    return os.path.isfile(Path(folder, formats.RUN))


def resume_command(folder: str | os.PathLike[str]) -> str:
    return f"argsample sample --resume -o {shlex.quote(os.fspath(folder))}"


class RunFolder:
    """The `Store` of a run that has an output folder."""

    def __init__(self, path: Path, resume: bool) -> None:
        self.path, self._resume = path, resume
        self._lock: BinaryIO | None = None
        # This writer's own, so that it cannot write into another run that has taken the folder's place.
        self._staging: Path | None = None

    def __enter__(self) -> RunFolder:
        return self

    def __exit__(self, *_: object) -> None:
        if self._staging is not None:
            shutil.rmtree(self._staging, ignore_errors=True)
            with suppress(OSError):
                self._staging.parent.rmdir()
        if self._lock is not None:
            fcntl.flock(self._lock, fcntl.LOCK_UN)  # a forked worker may still have the file open
            self._lock.close()

    def reopen(self) -> tuple[Description | None, Checkpoint | None]:
        if not (self._resume and holds_run(self.path)):
            self._refuse_if_used()
            self._refuse_if_unwritable()
            return None, None
        with self._explained():
            self._take_lock()
        description, checkpoint = formats.read(self.path, with_states=True)
        draws = DrawFiles(self.path, description)
        if checkpoint and (missing := draws.listed(checkpoint.progress) - draws.present()):
            raise damaged(self.path, f"{min(missing)} is missing")
        return description, checkpoint

    def open(self, description: Description) -> None:
        self._description, self._draws = description, DrawFiles(self.path, description)
        if self._draws.compressed:
            import_module("tszip")  # now, so that it is neither timed as a draw nor imported by two threads
        with self._explained():
            if self._lock is None:
                self.path.mkdir(parents=True, exist_ok=True)
                self._take_lock()
                self._refuse_if_used()
            shutil.rmtree(self.path / PARTIAL, ignore_errors=True)
            staging = self.path / PARTIAL / uuid.uuid4().hex
            staging.mkdir(parents=True)
        self._staging = staging
        self._write(self.path / formats.CONTIGS, lambda file: formats.write_contigs(file, description))
        self._write(self.path / formats.RUN, lambda file: formats.write_run(file, description, None))

    def put(self, contig: int, chain: int, number: int, tables: Callable[[], tskit.TableCollection]) -> None:
        self._write(self._draws.path(contig, chain, number), partial(self._draws.dump, tables()))

    def rehearse(self, tables: Callable[[], tskit.TableCollection]) -> None:
        assert self._staging is not None
        self._write(self._staging / "rehearsal", partial(self._draws.dump, tables()))

    def save(self, checkpoint: Checkpoint) -> None:
        description, progress = self._description, checkpoint.progress
        # Even after a power cut, a checkpoint must find the draws that it lists.
        _sync_folders(*self._draws.folders(), self.path / DRAWS)
        self._write(self.path / formats.CHECKPOINT, lambda file: formats.write_checkpoint(file, checkpoint))
        _sync_folders(self.path)
        with self._explained():
            for path in self._draws.present() - self._draws.listed(progress):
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
        assert self._staging is not None
        partial_path = self._staging / uuid.uuid4().hex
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
            if self._staging is not None and not os.path.isdir(self._staging):
                raise InputError(
                    f"{self.path} was moved, removed or cut off while this run was writing it. "
                    "If you still have it, continue with --resume."
                ) from error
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
