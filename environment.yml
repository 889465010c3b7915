# What ./course installs into .course-env/ when micromamba, mamba or conda is on PATH.
# The Python packages are in pyproject.toml. ./course leaves out lines marked [linux] on other systems.
name: hadoop-course-kit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - pip
  - openjdk=25
  - maven>=3.9  # conda-forge has no 3.10
  - gxx=16  # [linux]
  - lzop
  - bubblewrap  # [linux]
