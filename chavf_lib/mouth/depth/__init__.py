"""From stereo or RGB-D frames to aligned gray and depth mouths (Sui et al. 4.1.1)."""

from chavf_lib.mouth.depth.alignment import FaceAlignment, align_face, align_mouth
from chavf_lib.mouth.depth.cameras import Box, Camera, RgbdRig, StereoRig, move
from chavf_lib.mouth.depth.cleaning import fill_holes, remove_spikes
from chavf_lib.mouth.depth.cropping import crop_mouth
from chavf_lib.mouth.depth.files import RgbdFiles, StereoFiles
from chavf_lib.mouth.depth.frames import Frame
from chavf_lib.mouth.depth.icp import Fit, Surface, fit_pose
from chavf_lib.mouth.depth.registration import register_depth
from chavf_lib.mouth.depth.stereo import TABLE_1, disparity, stereo_depth
from chavf_lib.mouth.depth.with_open3d import mesh, open3d_fit, write_ply

__all__ = [
    "TABLE_1",
    "Box",
    "Camera",
    "FaceAlignment",
    "Fit",
    "Frame",
    "RgbdFiles",
    "RgbdRig",
    "StereoFiles",
    "StereoRig",
    "Surface",
    "align_face",
    "align_mouth",
    "crop_mouth",
    "disparity",
    "fill_holes",
    "fit_pose",
    "mesh",
    "move",
    "open3d_fit",
    "register_depth",
    "remove_spikes",
    "stereo_depth",
    "write_ply",
]
