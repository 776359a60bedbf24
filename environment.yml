# The instructor's environment: `conda env create -f environment.yml` in a clone.
# It has the Python and the libraries that students get.
name: a4-grade
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - git
  - pip
  - pip:
      - --constraint requirements.lock
      - --editable .
