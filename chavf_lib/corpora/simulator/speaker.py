"""The traits that stay the same in all takes of one speaker."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from chavf_lib.corpora.simulator.phones import TARGETS


@dataclass(frozen=True, eq=False)
class Speaker:
    """One simulated person, and how they sit before the camera."""

    face_seed: int  # draws the shape of the head and the texture of its skin
    lip_half_width: float  # mm
    lip_curve: float  # mm by which the corners droop
    lip_skew: float  # share by which one side opens wider
    bite: float  # mm from the lip line down to the edge of the upper teeth
    skin: float  # albedo
    light: np.ndarray  # (3,) toward the lamp, in camera axes; its length is the lamp's share of the light
    exposure: float  # gray level of a fully lit white surface
    angles: np.ndarray  # (3,) pitch, yaw and roll of the head, degrees
    position: np.ndarray  # (3,) of the mouth centre, left-camera mm
    crop_offset: np.ndarray  # (2,) mm by which a mouth finder tends to miss this face
    pace: float  # scales durations
    coarticulation: float  # s, standard deviation of the window that blends phones
    reach: np.ndarray  # (6,) scales each articulator's movement
    accent: dict[str, np.ndarray]  # phone -> (6,) habitual miss of its target, in standard deviations
    pitch: float  # Hz
    formant_scale: float  # a shorter vocal tract raises all formants


@lru_cache(maxsize=256)
def draw_speaker(seed: int, number: int) -> Speaker:
    """Draw speaker `number` of the population `seed`."""
    rng = np.random.default_rng([seed, number])
    skin, voice_height = rng.uniform(0.25, 0.7), rng.uniform()
    lamp = np.array([rng.uniform(-0.45, 0.45), rng.uniform(-0.6, -0.15), -1.0])
    return Speaker(
        face_seed=int(rng.integers(2**32)),
        lip_half_width=rng.uniform(22, 27),
        lip_curve=rng.uniform(-1.5, 1.5),
        lip_skew=rng.uniform(-0.2, 0.2),
        bite=rng.uniform(1.5, 4),
        skin=skin,
        light=lamp / np.linalg.norm(lamp) * rng.uniform(0.5, 0.7),
        exposure=rng.uniform(190, 235) / np.sqrt(skin),  # the camera partly makes up for dark skin
        angles=rng.uniform(-3, 3, 3),
        position=rng.uniform((10, 25, 680), (60, 65, 720)),
        crop_offset=rng.normal(0, 1, 2),
        pace=rng.uniform(0.92, 1.08),
        coarticulation=rng.uniform(0.03, 0.05),
        reach=rng.uniform(0.7, 1.15) * rng.lognormal(0, 0.15, 6),
        accent={phone: rng.normal(0, 1, 6) for phone in TARGETS},
        pitch=95 + 130 * voice_height,
        formant_scale=0.94 + 0.2 * voice_height + rng.normal(0, 0.02),
    )
