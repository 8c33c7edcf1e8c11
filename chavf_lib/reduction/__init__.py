"""From long feature vectors to short ones."""

from chavf_lib.reduction.cascade import Cascade
from chavf_lib.reduction.lda import LDA
from chavf_lib.reduction.selection import MutualInfoSelector

__all__ = ["LDA", "Cascade", "MutualInfoSelector"]
