# The jobs' dependencies. histnorm itself is the copy that Snakemake runs with.
channels:
  - conda-forge
dependencies:
  - python =3.12
  - pytorch-cpu >=2.11
  - numba >=0.61
  - numpy >=2
  - pyarrow >=17
  - rapidfuzz >=3.9
  - safetensors >=0.4
  - webencodings >=0.5
  # For preparing data and for reports, which never run on a GPU.
  - cssselect >=1.2
  - jinja2 >=3.1
  - langcodes >=3.3
  - lxml >=5
  - matplotlib-base >=3.9
  - openpyxl >=3.1
  - pandas >=2.2
  - platformdirs >=2.5
  - pooch >=1.8
  - pydantic >=2.9
  - pyyaml >=6
  - regex
  - rich >=13
  - scikit-learn >=1.5
  - scipy >=1.13
  - seaborn-base >=0.13
  - typer >=0.18
  - urllib3 >=2.6.3
  - pip
  - pip:
      # Their versions are part of the prepared files' names.
      - simplemma==2.0.0
      - wordfreq==3.1.1
