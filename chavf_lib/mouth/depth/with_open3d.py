"""Meshes, and Open3D's ICP as a cross-check. Open3D is optional: it is imported only when needed."""

from pathlib import Path
from types import ModuleType

import numpy as np

from chavf_lib.errors import ChavfError
from chavf_lib.mouth.depth.icp import ITERATIONS, MAX_DISTANCE, Fit, Surface


def open3d_fit(cloud: np.ndarray, surface: Surface, *, start: np.ndarray | None = None) -> Fit:
    """Do what `fit_pose` does with Open3D's point-to-plane ICP, as a cross-check.

    It uses the same points, normals, greatest distance and iteration limit.

    Parameters
    ----------
    cloud : (N, 3) array
        Points in millimetres.
    surface : Surface
        The target.
    start : (4, 4) array, optional
        The pose to begin at; by default, no motion.

    Returns
    -------
    Fit
        Its residual is the distance between points, not from their planes, and so is a little larger.

    Examples
    --------
    >>> poses = align_face(frames, camera, fit=open3d_fit).poses  # doctest: +SKIP
    """
    open3d = _open3d()
    vectors, registration = open3d.utility.Vector3dVector, open3d.pipelines.registration
    known = ~np.isnan(surface.points[..., 2])
    target = open3d.geometry.PointCloud(vectors(surface.points[known].astype(float)))
    target.normals = vectors(surface.normals[known].astype(float))
    result = registration.registration_icp(
        open3d.geometry.PointCloud(vectors(cloud.astype(float))),
        target,
        MAX_DISTANCE,
        np.eye(4) if start is None else start,
        registration.TransformationEstimationPointToPlane(),
        registration.ICPConvergenceCriteria(max_iteration=ITERATIONS),
    )
    return Fit(np.array(result.transformation), result.inlier_rmse, result.fitness)


def mesh(cloud: np.ndarray, *, longest: float = 10.0) -> tuple[np.ndarray, np.ndarray]:
    """Join the neighbouring points of an organised cloud into triangles. This needs no Open3D.

    Parameters
    ----------
    cloud : (H, W, 3) array
        Millimetres, NaN in holes, as from `Camera.cloud`.
    longest : float
        Triangles that span more millimetres of depth, or a hole, are left out.

    Returns
    -------
    vertices : (N, 3) array
        The known points, row by row.
    triangles : (M, 3) int array
        Indices of vertices, in the order that faces the camera.

    Examples
    --------
    >>> mesh(np.ones((2, 2, 3)))[1].tolist()
    [[0, 2, 1], [1, 2, 3]]
    """
    if cloud.shape[2:] != (3,) or not longest > 0:
        raise ChavfError(f"a mesh needs an (H, W, 3) cloud and longest > 0, not {cloud.shape} and {longest}")
    known = ~np.isnan(cloud[..., 2])
    at = np.arange(known.size).reshape(known.shape)
    a, b, c, d = at[:-1, :-1], at[:-1, 1:], at[1:, :-1], at[1:, 1:]
    triangles = np.dstack([a, c, b, b, c, d]).reshape(-1, 3)
    whole = np.ptp(cloud[..., 2].ravel()[triangles], axis=1) <= longest
    return cloud[known], (np.cumsum(known) - 1)[triangles[whole]]


def write_ply(path: Path | str, cloud: np.ndarray, *, gray: np.ndarray | None = None) -> None:
    """Save the `mesh` of an organised cloud as a .ply file. This needs Open3D.

    Parameters
    ----------
    path : Path or str
        The file to write.
    cloud : (H, W, 3) array
        Millimetres, NaN in holes, as from `Camera.cloud`.
    gray : (H, W) uint8 array, optional
        An image to paint the vertices with.

    Examples
    --------
    >>> write_ply("face.ply", camera.cloud(depth), gray=gray)  # doctest: +SKIP
    """
    open3d = _open3d()
    vertices, triangles = mesh(cloud)
    vectors = open3d.utility.Vector3dVector
    model = open3d.geometry.TriangleMesh(
        vectors(vertices.astype(float)), open3d.utility.Vector3iVector(triangles)
    )
    if gray is not None:
        if gray.shape != cloud.shape[:2]:
            raise ChavfError(f"gray has shape {gray.shape}, but the cloud has {cloud.shape[:2]}")
        model.vertex_colors = vectors(np.repeat(gray[~np.isnan(cloud[..., 2])][:, None] / 255, 3, axis=1))
    if not open3d.io.write_triangle_mesh(str(path), model):
        raise ChavfError(f"{path} cannot be written as a mesh")


def _open3d() -> ModuleType:
    try:
        import open3d
    except (ImportError, OSError) as error:
        raise ImportError(f"this step needs Open3D, which cannot be imported ({error})") from error
    return open3d
