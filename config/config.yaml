# Any key can be set for one call: snakemake --cores all curves --config 'datasets=[de_r,sv]'

# What `snakemake` builds when it is given no target. They are declared in experiments.yaml.
targets: [sharing, auxiliary, curves, zero_shot, anselm, comparison]

results: results
split: dev # or test
device: auto # or cpu, or cuda. With cpu, no cluster job asks for a GPU.

# These narrow or widen every target. Empty means what the experiment declares.
datasets: []
sizes: []
seeds: []
chunks: []
texts: []
systems: []

# Changes to a system's settings in all its runs, such as {seq2seq: {precision: float32}}.
settings: {}

# Predictions of other tools, such as {mytool: "predictions/{dataset}-{size}.txt"}.
external: {}

# Runs are bundled into jobs of about this many minutes. With 0, each run is a job.
job_minutes: 120

# How many networks a job trains at once on its GPU. See docs/cluster.md before raising it.
runs_per_gpu: 1

# On a cluster, runs that should take no longer than this stay on the submitting machine.
local_seconds: 0
