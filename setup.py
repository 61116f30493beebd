"""Builds the Cython kernels, and csrc/rows.c once for each instruction set and row length."""

import os
import platform
import re
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# Without fused multiply-adds, every instruction set rounds alike and a seed gives the same draws on each.
# An -O in the environment's CFLAGS wins over ours.
FLAGS = ["-O3", *re.findall(r"(?<!\S)-O\S*", os.environ.get("CFLAGS", "")), "-ffp-contract=off"]
INSTRUCTION_SETS = {"baseline": []}
if platform.machine() == "x86_64":
    INSTRUCTION_SETS |= {"avx2": ["-mavx2"], "avx512": ["-mavx512f", "-mavx512dq"]}
C_FILES = sorted(str(path) for path in Path("csrc").iterdir())


class BuildKernels(build_ext):
    def finalize_options(self) -> None:
        super().finalize_options()
        self.parallel = self.parallel or os.cpu_count()

    def build_extension(self, extension: Extension) -> None:
        if extension.name == "argsample.kernels.rows":
            extension.sources.append("csrc/dispatch.c")
            extension.depends = C_FILES
            for name, flags in INSTRUCTION_SETS.items():
                for lanes in (16, 32, 64):
                    extension.extra_objects += self.compiler.compile(
                        ["csrc/rows.c"],
                        output_dir=f"{self.build_temp}/{name}_{lanes}",
                        macros=[("LANES", lanes), ("EXPORT", f"{name}_{lanes}")],
                        extra_postargs=[*FLAGS, *flags, "-Wall", "-Wextra"],
                    )
        super().build_extension(extension)


setup(
    cmdclass={"build_ext": BuildKernels},
    ext_modules=cythonize(
        [Extension("*", ["argsample/**/*.pyx"], include_dirs=["csrc"], extra_compile_args=FLAGS)],
        build_dir="build/cython",
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
        },
    ),
)
