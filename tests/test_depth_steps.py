"""Cameras, stereo, registration, cleaning, ICP and cropping, each against geometry or another library."""

import pickle

import cv2
import numpy as np
import pytest
from scipy.interpolate import PchipInterpolator
from scipy.spatial.transform import Rotation
from skimage.data import stereo_motorcycle

from chavf_lib.errors import ChavfError
from chavf_lib.mouth.depth import (
    TABLE_1,
    Box,
    Camera,
    RgbdRig,
    StereoRig,
    Surface,
    crop_mouth,
    disparity,
    fill_holes,
    fit_pose,
    mesh,
    move,
    open3d_fit,
    register_depth,
    remove_spikes,
    stereo_depth,
    write_ply,
)

CAMERA = Camera(500.0, (79.5, 59.5), (160, 120))
CENTRE = np.array([0.0, 0, 600])


def motion(degrees, shift):
    """A turn about CENTRE, then a shift."""
    pose = np.eye(4)
    pose[:3, :3] = Rotation.from_rotvec(degrees, degrees=True).as_matrix()
    pose[:3, 3] = CENTRE - pose[:3, :3] @ CENTRE + shift
    return pose


def hills(x, y):
    return 600 + 6 * np.sin(x / 15) + 6 * np.sin(y / 18) + x * y / 300


def paint(x, y):
    return 128 + 50 * np.sin(x / 5) + 50 * np.sin(y / 7)


def photograph(camera, pose, height=hills):
    """Gray and depth of a painted surface, by a camera whose points `pose` takes to the surface's."""
    rays = camera.rays(np.dstack(np.meshgrid(*map(np.arange, camera.size))))
    depth = np.full(rays.shape[:2], 600.0)
    for _ in range(20):
        x, y, z = move(rays * depth[..., None], pose).transpose(2, 0, 1)
        depth += height(x, y) - z
    return np.rint(paint(x, y)).astype(np.uint8), depth.astype(np.float32)


def cloud_and_surface(pose, height=hills):
    cloud = CAMERA.cloud(photograph(CAMERA, pose, height)[1])[20:-20:2, 30:-30:2].reshape(-1, 3)
    return cloud, Surface.from_depth(photograph(CAMERA, np.eye(4), height)[1], CAMERA)


def test_cloud_projects_back_to_its_pixels():
    depth = np.full((120, 160), 1000, np.uint16)
    depth[0, 0] = 0
    cloud = CAMERA.cloud(depth)
    assert np.isnan(cloud[0, 0]).all()
    assert cloud[60, 100].tolist() == [41, 1, 1000]
    assert CAMERA.project(cloud[7, 9]) == pytest.approx([9, 7])


@pytest.mark.parametrize("box", [Box(2, 1, 3, 2), Box(-2, -1, 9, 9), Box(-9, 0, 3, 3), Box(7, 6, 2, 2)])
def test_box_is_zero_beyond_the_image(box):
    image = np.arange(1, 21).reshape(4, 5)
    expected = np.pad(image, 10)[box.y + 10 :, box.x + 10 :][: box.height, : box.width]
    assert np.array_equal(box.cut(image), expected)


def test_calibrations_are_values():
    rigs = {StereoRig(CAMERA, 120), RgbdRig(CAMERA, CAMERA, translation=(25, 0, 3))}
    assert pickle.loads(pickle.dumps(rigs)) == rigs


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Camera(0, (1, 1), (2, 2)), "focal length"),
        (lambda: Camera("500", (1, 1), (2, 2)), "focal length"),
        (lambda: Camera(500, (1, np.nan), (2, 2)), "centre"),
        (lambda: Camera(500, (1, 1), (2.5, 2)), "size"),
        (lambda: StereoRig(CAMERA, 0.12), "millimetres"),
        (lambda: StereoRig(CAMERA, 120, (137, 41)), "disparity range"),
        (lambda: StereoRig(CAMERA, 120, (41.5, 137)), "disparity range"),
        (lambda: RgbdRig(CAMERA, CAMERA, rotation=2 * np.eye(3)), "not a rotation"),
        (lambda: RgbdRig(CAMERA, CAMERA, translation=(1, 2)), "translation"),
        (lambda: fill_holes(np.zeros((4, 4))), "without any depth"),
        (lambda: remove_spikes(np.ones(4)), "shape"),
        (lambda: remove_spikes(np.ones((4, 4)), tolerance=0), "tolerance"),
    ],
)
def test_bad_settings_are_named(make, message):
    with pytest.raises(ChavfError, match=message):
        make()


def test_disparity_matches_middlebury():
    *pair, truth = stereo_motorcycle()
    left, right = (cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in pair)
    rig = StereoRig(Camera(995.0, (311, 255), (741, 500)), 193.0, (4, 64))
    found = disparity(left, right, rig)
    errors = np.abs(found - truth)[(found > 0) & np.isfinite(truth)]
    assert errors.size > 0.8 * np.isfinite(truth).sum()
    assert np.median(errors) < 0.2
    assert (errors > 1).mean() < 0.09

    box = Box(300, 150, 200, 200)
    part, whole = disparity(left, right, rig, box=box), box.cut(found)
    assert (part == whole).mean() > 0.97


def test_stereo_depth_of_a_wall():
    texture = np.random.default_rng(0).integers(256, size=(120, 210), dtype=np.uint8)
    depth = stereo_depth(texture[:, :160], texture[:, 50:], StereoRig(CAMERA, 120))
    assert depth.dtype == np.float32
    assert depth[10:-10, 60:-10] == pytest.approx(500 * 120 / 50, rel=0.25 / 50)  # a quarter pixel
    assert not depth[:, :35].any()


def test_table_1_is_whole():
    assert len(TABLE_1) == 14
    assert [row.attribute for row in TABLE_1 if row.opencv is None] == [
        "Resolution",
        "Uniqueness Validation Threshold",
    ]


@pytest.mark.parametrize("focal", [440.0, 1400.0])
def test_registration_has_no_cracks_or_shift(focal):
    pose, colour = motion((1, -3, 2), (4, -1, 3)), Camera(focal, (50.0, 38.0), (100, 80))
    rig = RgbdRig(CAMERA, colour, pose[:3, :3], pose[:3, 3])
    depth = photograph(CAMERA, pose)[1]
    registered = register_depth(depth, rig)
    errors = registered - photograph(colour, np.eye(4))[1]
    assert np.abs(errors).max() < 0.7
    assert abs(errors.mean()) < 0.1
    box = Box(30, 20, 25, 35)
    assert np.array_equal(register_depth(depth, rig, box=box), box.cut(registered))


@pytest.mark.parametrize("side", [1, -1])
def test_registration_hides_and_uncovers(side):
    depth = np.full((120, 160), 1000, np.uint16)
    depth[:, 70:90] = 500
    row = register_depth(depth, RgbdRig(CAMERA, CAMERA, translation=(10 * side, 0, 0)))[60, ::side]
    assert row[70:105].tolist() == [1000] * 5 + [0] * 5 + [500] * 20 + [1000] * 5


def test_spikes_go_and_steps_stay():
    clean = np.full((20, 20), 600, np.float32)
    clean[10:] += 25
    spiky = clean.copy()
    spiky[3:5, 3:5] += 12
    spiky[15, 0] -= 30
    spiky[7, 7] = np.nan
    assert np.array_equal(remove_spikes(spiky), np.where(spiky == clean, clean, 0))


@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
def test_holes_are_filled_like_scipys_pchip(turn):
    x = np.arange(40)
    row, known = 600 + 9 * np.sin(x / 5), ~np.isin(x, [3, *range(9, 16), *range(20, 28), 33, 34])
    filled = turn(fill_holes(turn(np.tile(row * known, (3, 1)))))
    assert filled[1] == pytest.approx(PchipInterpolator(x[known], row[known])(x), abs=1e-3)


def test_one_known_pixel_fills_all():
    depth = np.zeros((6, 7))
    depth[2, 3] = 600
    assert fill_holes(depth) == pytest.approx(600)


def test_icp_recovers_a_pose_despite_outliers():
    pose = motion((4, -6, 5), (4, -3, 5))
    cloud, surface = cloud_and_surface(pose)
    stray = np.vstack([cloud, cloud[:200] - (0, 0, 40), [[np.nan] * 3, [0, 0, 0], [1, 1, -5]]])
    fit = fit_pose(stray, surface)
    assert not fit.failed
    assert fit.overlap == pytest.approx(len(cloud) / len(stray), abs=0.01)
    assert np.abs(move(cloud, fit.pose) - move(cloud, pose)).max() < 0.05


def test_icp_knows_when_it_has_failed():
    cloud, surface = cloud_and_surface(np.eye(4))
    rough = cloud + np.random.default_rng(0).normal(0, 5, cloud.shape)
    for hopeless in cloud + 100, cloud[:0], rough:
        assert fit_pose(hopeless, surface).failed
    assert fit_pose(*cloud_and_surface(np.eye(4), lambda x, y: 600 + 0 * x)).failed


@pytest.mark.parametrize("pose", [np.eye(4), motion((8, -10, 6), (10, -8, 20))])
def test_crop_undoes_the_pose(pose):
    gray, depth = photograph(CAMERA, pose)
    depth[55:60, 70:76] = 0
    gray, depth = crop_mouth(gray, depth, CAMERA, CENTRE, pose)
    x, y = np.meshgrid(np.arange(50) - 24.5, np.arange(50) - 24.5)
    assert (gray.dtype, depth.dtype) == (np.uint8, np.float32)
    assert np.abs(depth - hills(x, y)).max() < 0.3
    assert np.abs(gray - paint(x, y)).max() < 3


def test_crop_faces_a_mouth_off_the_axis():
    turn = np.eye(4)
    turn[:3, :3] = Rotation.from_rotvec((0, -15, 0), degrees=True).as_matrix()
    camera = Camera(500.0, (-55.0, 59.5), (160, 120))
    _, depth = crop_mouth(*photograph(camera, turn), camera, CENTRE @ turn[:3, :3], np.eye(4))
    assert np.abs(depth - hills(*np.meshgrid(np.arange(50) - 24.5, np.arange(50) - 24.5))).max() < 0.1


def test_mesh_skips_holes_and_cliffs():
    depth = np.full((3, 4), 600.0)
    depth[0, 0], depth[:, 3] = 0, 700
    vertices, triangles = mesh(CAMERA.cloud(depth))
    a, b, c = vertices[triangles].transpose(1, 0, 2)
    assert (len(vertices), len(triangles)) == (11, 7)
    assert (np.cross(b - a, c - a)[:, 2] < 0).all()


def test_open3d_finds_the_same_pose():
    pytest.importorskip("open3d", exc_type=ImportError)
    cloud, surface = cloud_and_surface(motion((2, -3, 2), (2, -1, 3)))
    ours, theirs = (move(cloud, fit(cloud, surface).pose) for fit in (fit_pose, open3d_fit))
    assert np.abs(ours - theirs).max() < 0.05


def test_ply_reads_back(tmp_path):
    open3d = pytest.importorskip("open3d", exc_type=ImportError)
    gray, depth = photograph(CAMERA, np.eye(4))
    write_ply(tmp_path / "face.ply", CAMERA.cloud(depth), gray=gray)
    model = open3d.io.read_triangle_mesh(str(tmp_path / "face.ply"))
    assert len(model.triangles) == 2 * 119 * 159
    assert np.allclose(np.asarray(model.vertices)[:, 2], depth.ravel())
    assert np.allclose(np.asarray(model.vertex_colors)[:, 0], gray.ravel() / 255)
