"""Invoke entry points, and the commands doctor, clean, shell and bisect."""

import importlib
import sys
import types
from typing import Any


def _mock(**options: Any) -> Any:
    return importlib.import_module("unittest.mock").Mock(**options)


# Invoke imports unittest.mock, and with it asyncio, for a test helper. That takes a fifth of a run
# with nothing to do, so it gets a Mock that imports the real one when it is called.
if "unittest.mock" not in sys.modules:
    sys.modules["unittest.mock"] = types.ModuleType("unittest.mock")
    vars(sys.modules["unittest.mock"])["Mock"] = _mock
    try:
        importlib.import_module("invoke")
    finally:
        del sys.modules["unittest.mock"]
