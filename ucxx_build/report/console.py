"""For a tasks.py of the user's. The product itself imports base.console."""

from ucxx_build.base.console import say

__all__ = ["say"]
