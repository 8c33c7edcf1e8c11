"""The two forms in which a calibration is given: keys in YAML, and MIRACL-VC1's `calib.txt`."""

import re
from pathlib import Path
from typing import Any

from chavf_lib.corpora.settings import mapping, numbers, settings_in
from chavf_lib.errors import ChavfError
from chavf_lib.mouth.depth.cameras import Camera, RgbdRig, StereoRig

KEYS = ("focal", "baseline", "size", "centre", "disparities", "uniqueness")
SIZE = (640, 480)
TITLE = r"[^\W\d]{2}"  # two letters in a row, which no number has


def read_calibration(path: Path) -> StereoRig | RgbdRig:
    """Read a .txt file as MIRACL-VC1's calibration, and any other as the YAML keys of `stereo_rig`."""
    if path.suffix.lower() == ".txt":
        return read_kinect_calibration(path)
    with settings_in(path, KEYS) as settings:
        return stereo_rig(settings)


def stereo_rig(settings: object) -> StereoRig:
    """Make a stereo rig from the keys of a calibration.

    Parameters
    ----------
    settings : dict of str to str
        Values as they were typed. Only ``focal``, in pixels, must be given. The others are by default those
        of Sui et al.'s Bumblebee2 camera.

    Returns
    -------
    StereoRig

    Examples
    --------
    >>> rig = stereo_rig({"focal": "494"})
    >>> rig.baseline, rig.camera.centre
    (120, (319.5, 239.5))
    """
    given: dict[str, Any] = {
        name: numbers(name, item) for name, item in mapping("calibration", settings, KEYS).items()
    }
    if "focal" not in given:
        raise ChavfError("calibration needs focal, the focal length in pixels")
    camera = Camera(given.pop("focal"), (0, 0), given.pop("size", SIZE))
    middle = tuple((side - 1) / 2 for side in camera.size)
    return StereoRig(
        Camera(camera.focal, given.pop("centre", middle), camera.size), **{"baseline": 120, **given}
    )


def read_kinect_calibration(path: Path) -> RgbdRig:
    """Read the depth camera's matrix, the colour camera's, a rotation and a translation, each under a title.

    The rotation is left out. With it, the two cameras' silhouettes of a speaker overlap less than without.
    """
    try:
        lines = [line for line in path.read_text("utf-8-sig").splitlines() if not re.search(TITLE, line)]
        values = [float(word) for line in lines for word in line.split()]
        if len(values) != 30:
            raise ValueError(f"it has {len(values)} numbers, not three 3x3 matrices and a translation")
        depth, colour = (Camera(m[0], (m[2], m[5]), SIZE) for m in (values[:9], values[9:18]))
        return RgbdRig(depth, colour, translation=(values[27], values[28], values[29]))
    except UnicodeDecodeError as error:
        raise ChavfError(f"{path} cannot be read: save it as UTF-8") from error
    except ValueError as error:
        raise ChavfError(f"{path} is not a MIRACL-VC1 calibration: {error}") from error
