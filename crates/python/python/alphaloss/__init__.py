"""Fast linear classifiers and rankers that stay accurate when labels are wrong."""

from ._core import VERSION as __version__
from ._core import instruction_set

__all__ = ["__version__", "instruction_set"]
