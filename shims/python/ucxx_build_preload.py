"""Loaded by the Python of a test environment: starts it again, with a sanitizer's runtime first."""

import os
import sys

with open(os.path.splitext(__file__)[0] + ".txt", encoding="utf-8") as file:
    runtime = file.read().strip()
preloaded = os.environ.get("LD_PRELOAD", "")
is_python = os.path.basename(os.readlink("/proc/self/exe")).startswith("python")  # gdb embeds one.
if is_python and runtime not in preloaded:
    # ASan looks for the C++ library's `throw` when it starts, and Python has none.
    os.environ["LD_PRELOAD"] = f"{runtime} libstdc++.so.6 {preloaded}".strip()
    os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
