"""The draws in a run folder: what their files are called, and how one is written and read."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO
from urllib.parse import quote

from argsample.errors import InputError
from argsample.inputs.formats.trees import load_tree_sequence
from argsample.runs.record import Description, Progress, damaged

if TYPE_CHECKING:
    import tskit

DRAWS = "draws"


@dataclass(frozen=True, eq=False)
class DrawFiles:
    run: Path
    description: Description

    @property
    def compressed(self) -> bool:
        return bool(self.description.settings["compress"])

    def folders(self) -> list[Path]:
        """One for each contig."""
        return list(map(self._folder, range(len(self.description.contigs))))

    def path(self, contig: int, chain: int, number: int) -> Path:
        return self._folder(contig) / f"chain{chain}-round{number:07}.{self._suffix}"

    def listed(self, progress: Progress) -> set[Path]:
        return {
            self.path(contig, chain, number)
            for contig in range(len(self.description.contigs))
            for chain, rounds in enumerate(progress.draws)
            for number in rounds
        }

    def present(self) -> set[Path]:
        """Only those that `path` could have named: whatever else a user keeps here is not the run's."""
        name = re.compile(rf"chain\d+-round\d{{7,}}\.{self._suffix}")
        return {path for folder in self.folders() for path in folder.glob("*") if name.fullmatch(path.name)}

    def dump(self, tables: tskit.TableCollection, file: BinaryIO) -> None:
        import tskit

        if self.compressed:
            import tszip

            tszip.compress(tables.tree_sequence(), file)
            return
        try:
            tables.dump(file)
        except (tskit.LibraryError, tskit.FileFormatError) as error:
            raise OSError(str(error)) from error

    def load(self, contig: int, chain: int, number: int) -> tskit.TreeSequence:
        path = self.path(contig, chain, number)
        try:
            return load_tree_sequence(path, compressed=self.compressed)
        except InputError as error:
            if path.exists():
                raise damaged(self.run, f"{path.name} cannot be read") from error
            raise InputError(
                f"{path} is missing. A run drops draws as it goes on, so if it is running or was resumed, "
                "open it again. Otherwise restore the file."
            ) from error

    def _folder(self, contig: int) -> Path:
        return self.run / DRAWS / f"contig-{quote(self.description.contigs[contig].contig, safe='')}"

    @property
    def _suffix(self) -> str:
        return "tsz" if self.compressed else "trees"
