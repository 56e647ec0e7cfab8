"""Telling a base that was pulled from one that was made on the engine.

Only the first may be looked up in a registry: there, the second's name can belong to a stranger.
"""

from pathlib import Path

from ucxx_build.base import files
from ucxx_build.engine import calls
from ucxx_build.engine.connection import Engine


def remember(cache_dir: Path, name: str, facts: calls.Details) -> calls.Details:
    """Note that the image was pulled under this name. Returns `facts`."""
    files.write_atomic(_record(cache_dir, name, facts), "")
    return facts


def was_pulled(cache_dir: Path, engine: Engine, name: str, facts: calls.Details) -> bool:
    """Where the engine cannot tell, only our own pulls count."""
    if engine.digests_show_pulls:
        return calls.digest_in(facts, name) is not None
    return _record(cache_dir, name, facts).exists()


def _record(cache_dir: Path, name: str, facts: calls.Details) -> Path:
    return cache_dir / "images" / "pulled" / files.digest_value([name, facts["Id"]])
