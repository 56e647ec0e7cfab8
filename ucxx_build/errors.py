"""For a tasks.py of the user's. The product itself imports base.errors."""

from ucxx_build.base.errors import Failure, UsageError

__all__ = ["Failure", "UsageError"]
