"""Results stored on disk under a fingerprint of all that made them. See docs/cache.md."""

from chavf_lib.cache.fingerprints import ForeignCodeError, fingerprint, is_ours
from chavf_lib.cache.scheduling import compute, results
from chavf_lib.cache.stages import Stage

__all__ = ["ForeignCodeError", "Stage", "compute", "fingerprint", "is_ours", "results"]
