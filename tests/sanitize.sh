#!/bin/sh
# Runs the twin and property tests on a copy that is built with the address and undefined-behaviour
# sanitizers. Any report ends the run with a failing status. Needs GCC. Arguments go to pytest.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
python=${PYTHON:-$root/.venv/bin/python}
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT

cd "$root"
tar -c --exclude='*.so' --exclude=__pycache__ argsample csrc tests setup.py pyproject.toml README.md LICENSE |
    tar -x -C "$copy"
cd "$copy"

# Python's own flags make signed overflow wrap, which would hide it.
sanitizers="-fsanitize=address,undefined,float-cast-overflow"
CFLAGS="-O1 -g1 -fno-wrapv $sanitizers -fno-sanitize-recover=all" LDFLAGS=$sanitizers \
    "$python" setup.py -q build_ext --inplace >build.log 2>&1 || { cat build.log; exit 1; }

# The interpreter is not instrumented, so the runtime must be loaded first, and the C++ one that it hooks.
# Python does not free everything at exit, so leaks are not counted.
runtimes="$(${CC:-gcc} -print-file-name=libasan.so) $(${CC:-gcc} -print-file-name=libstdc++.so.6)"
sanitized() {
    LD_PRELOAD=$runtimes ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1 "$python" "$@"
}

# An installed argsample must not stand in for the copy.
sanitized -c "import argsample.kernels.block as block; assert block.__file__.startswith('$(pwd -P)')"
sanitized -m pytest -q -x --capture=sys tests/exactness -k "density or forward or moves or export or bridges" "$@"
