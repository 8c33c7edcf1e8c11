"""Feature extraction: one vector for each frame of mouth crops or of sound."""

from chavf_lib.features.audio import add_noise, dynamic_mfcc, mfcc
from chavf_lib.features.cosine import dct, dynamic_dct, zigzag
from chavf_lib.features.dynamics import HMM_RATE, from_hmm_rate, mean_normalise, to_hmm_rate, with_deltas
from chavf_lib.features.external import precomputed
from chavf_lib.features.histograms import edge_histograms, motion_histograms, pattern_histograms
from chavf_lib.features.lbp import lbp_top
from chavf_lib.features.lbp_plain import lbp_top_plain
from chavf_lib.features.regions import dct_2d, dwt_2d, pixels, region

__all__ = [
    "HMM_RATE",
    "add_noise",
    "dct",
    "dct_2d",
    "dwt_2d",
    "dynamic_dct",
    "dynamic_mfcc",
    "edge_histograms",
    "from_hmm_rate",
    "lbp_top",
    "lbp_top_plain",
    "mean_normalise",
    "mfcc",
    "motion_histograms",
    "pattern_histograms",
    "pixels",
    "precomputed",
    "region",
    "to_hmm_rate",
    "with_deltas",
    "zigzag",
]
