"""Feature selection and linear projections that make long feature vectors short."""

from chavf_lib.reduction.cascade import Cascade
from chavf_lib.reduction.cca import CCA
from chavf_lib.reduction.energy import EnergySelector
from chavf_lib.reduction.lda import LDA, DirectLDA
from chavf_lib.reduction.pca import ScaledPCA
from chavf_lib.reduction.selection import MutualInfoSelector

__all__ = ["CCA", "LDA", "Cascade", "DirectLDA", "EnergySelector", "MutualInfoSelector", "ScaledPCA"]
