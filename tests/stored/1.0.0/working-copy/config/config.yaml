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

# Changes to a system's settings in all its runs, such as {seq2seq: {patience: 10}}.
settings: {}

# Predictions of other tools, such as {mytool: "predictions/{dataset}-{size}.txt"}.
external: {}

# On a cluster, runs that should take no longer than this stay on the submitting machine.
local_seconds: 20
