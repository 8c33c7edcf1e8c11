# From this folder: conda env create -f environment.yml (or micromamba create -f environment.yml).
# Python and Open3D, with its system libraries, come from conda-forge. The rest comes through pip at the
# versions that make uses, because conda-forge has no OpenCV 5.1.
name: chavf
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - open3d=0.19
  - configargparse  # which open3d needs, but does not bring
  - pip
  - pip:
      - --constraint requirements.lock
      - --editable .[test]
