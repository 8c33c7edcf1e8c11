"""From a recording to mouth crops."""

from chavf_lib.mouth.clip import SAMPLE_RATE, Mouth
from chavf_lib.mouth.clips import open_frames, resize_mouth
from chavf_lib.mouth.cropping import find_mouth, mouth_centres, read_mouth
from chavf_lib.mouth.faces import Face, detect_face
from chavf_lib.mouth.media import VideoFile, read_audio
from chavf_lib.mouth.tracking import FaceTrack, track_face

__all__ = [
    "SAMPLE_RATE",
    "Face",
    "FaceTrack",
    "Mouth",
    "VideoFile",
    "detect_face",
    "find_mouth",
    "mouth_centres",
    "open_frames",
    "read_audio",
    "read_mouth",
    "resize_mouth",
    "track_face",
]
