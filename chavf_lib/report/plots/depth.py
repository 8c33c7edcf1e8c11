"""Pictures of the stereo front end."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse, Rectangle
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from chavf_lib.mouth.depth import FaceAlignment, mesh, move
from chavf_lib.mouth.depth.cleaning import smooth
from chavf_lib.mouth.depth.face import FaceView
from chavf_lib.report.plots import BLUE, GREEN, GREY, ORANGE, WIDTH, picture

RELIEF = 55  # mm before or behind the middle of a face
TURN = Rotation.from_euler("y", -35, degrees=True).as_matrix()


def rig(baseline: float = 120, distance: float = 500) -> Figure:
    """Draw AusTalk's recording set-up from above, in millimetres."""
    figure, axis = plt.subplots(figsize=(0.85 * WIDTH, 3))
    axis.add_patch(Rectangle((-45, -baseline / 2 - 22), 45, baseline + 44, fc="0.9", ec=GREY))
    axis.add_patch(Ellipse((distance + 95, 0), 190, 150, fc="#f3e3d3", ec=GREY))
    for side, colour, name in (1, BLUE, "left view"), (-1, GREEN, "right view"):
        axis.add_patch(Rectangle((0, side * baseline / 2 - 10), 14, 20, color=colour))
        axis.plot([14, distance], [side * baseline / 2, 0], color=colour)
        axis.text(170, side * 58, name, color=colour, va="center")
    axis.plot([distance + 95, distance + 30, distance - 5], [-76, -72, -32], "-o", c=ORANGE, markevery=[2])
    axis.plot(330, -95, "o", color=ORANGE)
    for start, end in ((-70, -baseline / 2), (-70, baseline / 2)), ((0, 110), (distance, 110)):
        axis.annotate("", start, end, arrowprops={"arrowstyle": "<->", "shrinkA": 0, "shrinkB": 0})
    for x, y, text, colour in [
        (-118, 0, f"baseline\n{baseline:g} mm", "black"),
        (distance / 2, 124, f"about {distance:g} mm", "black"),
        (-22, -108, "stereo camera\n640x480, 48 frames a second", "black"),
        (distance + 95, 0, "speaker", "black"),
        (distance + 70, -100, "head-worn microphone", ORANGE),
        (330, -115, "desktop microphone", ORANGE),
    ]:
        axis.text(x, y, text, ha="center", va="center", color=colour)
    axis.set(aspect="equal", xlim=(-160, distance + 200), ylim=(-135, 140))
    axis.set_axis_off()
    return figure


def pair(left: np.ndarray, right: np.ndarray, disparity: np.ndarray) -> Figure:
    """Draw the two (H, W) views of a stereo camera, and their disparity in pixels."""
    figure, axes = plt.subplots(1, 3, figsize=(WIDTH, 2.35))
    picture(axes[0], left, "left")
    picture(axes[1], right, "right")
    image = picture(axes[2], np.where(disparity > 0, disparity, np.nan), "disparity", "cividis")
    figure.colorbar(image, label="pixels", shrink=0.8)
    return figure


def face_cloud(face: FaceView) -> np.ndarray:
    """Give the (H, W, 3) point cloud of a face, lightly smoothed and without the background."""
    return face.camera.cloud(smooth(_foreground(face), sigma=1.5, gap=9))


def to_mesh(face: FaceView) -> Figure:
    """Draw a face as gray levels, depth, points and triangles."""
    figure, axes = plt.subplots(1, 4, figsize=(WIDTH, 2.9))
    depth = _foreground(face)
    picture(axes[0], face.gray, "gray")
    image = picture(axes[1], np.where(depth > 0, depth, np.nan), "depth; holes are white", "cividis_r")
    figure.colorbar(image, label="mm", shrink=0.7)
    points = face.camera.cloud(depth, step=3).reshape(-1, 3)
    axes[2].scatter(*(points @ TURN.T)[:, :2].T, 1.5, points[:, 2], cmap="cividis_r", lw=0, rasterized=True)
    _frame(axes[2], "cloud, turned by 35°")
    _shade(axes[3], face_cloud(face), "mesh, small holes filled")
    return figure


def samples(faces: Mapping[str, FaceView]) -> Figure:
    """Draw each named face above its mesh, as in Sui et al.'s Fig. 5."""
    figure, axes = plt.subplots(2, len(faces), figsize=(min(WIDTH, 2 * len(faces)), 4.4), squeeze=False)
    for (top, bottom), (name, face) in zip(axes.T, faces.items(), strict=True):
        picture(top, face.gray, name)
        _shade(bottom, face_cloud(face))
    return figure


def before_and_after(found: FaceAlignment) -> Figure:
    """Show how far the frame that moved most lies from the reference, before and after ICP."""
    index = np.linalg.norm(found.follow(found.centre) - found.centre, axis=1).argmax()
    reference = found.surface.points[~np.isnan(found.surface.points[..., 2])]
    clouds = {"before ICP": found.clouds[index], "after ICP": move(found.clouds[index], found.poses[index])}
    figure, axes = plt.subplots(1, 3, figsize=(WIDTH, 2.9))

    def cut(points: np.ndarray, label: str, colour: str) -> None:
        near = np.abs(points[:, 0] - found.centre[0]) < 2
        axes[2].plot(points[near, 2], points[near, 1], ".", ms=3, color=colour, label=label)

    cut(reference, "first frame", "0.7")
    for axis, (title, cloud), colour in zip(axes, clouds.items(), (ORANGE, BLUE), strict=False):
        gaps = KDTree(reference).query(cloud)[0]
        dots = axis.scatter(*cloud[:, :2].T, 9, gaps, marker="s", vmin=0, vmax=20, lw=0, rasterized=True)
        _frame(axis, f"{title}: median {np.median(gaps):.1f} mm")
        cut(cloud, title, colour)
    figure.colorbar(dots, ax=axes[1], label="distance from the first frame (mm)", extend="max")
    axes[2].set(title="a slice down the nose", xlabel="depth (mm)", ylabel="y (mm)", aspect="equal")
    axes[2].invert_yaxis()
    axes[2].legend(loc="center left", bbox_to_anchor=(1, 0.5), markerscale=3)
    return figure


def errors(times: np.ndarray, moved: np.ndarray, gaps: Mapping[str, np.ndarray]) -> Figure:
    """Draw how far the mouth centre moved over time, and beside it the named errors of ICP, in mm."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(WIDTH, 2.5))
    left.plot(times, moved, color=GREY)
    left.set(title="head motion", xlabel="time (s)", ylabel="of the mouth centre (mm)", ylim=(0, None))
    for (name, gap), style in zip(gaps.items(), ("-o", "--s"), strict=False):
        right.plot(times, gap, style, ms=3, label=f"{name}: mean {gap.mean():.2f} mm")
    right.set(title="what ICP leaves", xlabel="time (s)", ylabel="mm", ylim=(0, 1.3 * right.get_ylim()[1]))
    if gaps:
        right.legend(loc="upper left")
    right.set_visible(bool(gaps))
    return figure


def _foreground(face: FaceView) -> np.ndarray:
    return face.depth * (np.abs(face.depth - np.median(face.depth[face.depth > 0])) < RELIEF)


def _shade(axis: Axes, cloud: np.ndarray, title: str = "") -> None:
    vertices, triangles = mesh(cloud[::2, ::2])
    corners = (vertices @ TURN.T)[triangles]
    corners = corners[np.argsort(-corners[..., 2].mean(axis=1))]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    light = normals @ [-0.3, -0.4, -0.87] / np.linalg.norm(normals, axis=1)
    shades = plt.get_cmap("gray")(0.1 + 0.8 * light.clip(0))
    faces = PolyCollection(
        list(corners[..., :2]), facecolors=shades, antialiased=False, lw=0, rasterized=True
    )
    axis.add_collection(faces)
    axis.autoscale()
    _frame(axis, title)


def _frame(axis: Axes, title: str) -> None:
    axis.set(title=title, aspect="equal")
    axis.invert_yaxis()
    axis.set_axis_off()
