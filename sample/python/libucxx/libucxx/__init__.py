"""The C++ library as a wheel."""

import ctypes
from pathlib import Path

import libucx


def load_library() -> ctypes.CDLL:
    """Load UCX and then libucxx.so, so that an extension linked to them finds both."""
    libucx.load_library()
    return ctypes.CDLL(str(Path(__file__).parent / "lib" / "libucxx.so"))
