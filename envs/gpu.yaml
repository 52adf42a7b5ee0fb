# The jobs' dependencies. histnorm itself is the copy that Snakemake runs with.
# On a machine without a GPU, solving this needs CONDA_OVERRIDE_CUDA: see docs/cluster.md.
channels:
  - conda-forge
dependencies:
  - python =3.12
  - pytorch-gpu >=2.11
  - numba >=0.61
  - numpy >=2
  - pyarrow >=17
  - rapidfuzz >=3.9
  - safetensors >=0.4
  - webencodings >=0.5
