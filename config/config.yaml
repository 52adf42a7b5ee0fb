# Any key can be set for one call: snakemake --cores all curves --config 'datasets=[de_r,sv]'

# What `snakemake` builds when it is given no target. They are declared in experiments.yaml.
targets: [sharing, auxiliary, curves, zero_shot, anselm, comparison]

results: results
split: "" # dev or test. Empty means each experiment's own, which is dev for all but leaderboard.
device: auto # or cpu, or cuda. With cpu, no cluster job asks for a GPU.

# These replace what each experiment declares, but `systems` can only narrow it. Empty: no change.
datasets: []
sizes: []
seeds: []
chunks: []
texts: []
systems: []

# Further systems for every target, such as [my_module:Memory].
add: []

# Whether the reference results stand in for the runs that they have: true, false or auto.
# With auto they do in the leaderboard, and wherever there is a system of your own.
reference: auto

# Changes to a system's settings in all its runs, such as {seq2seq: {precision: float32}}.
settings: {}

# Predictions of other tools, such as {mytool: "predictions/{dataset}-{size}.txt"}.
external: {}

# Runs are bundled into jobs of about this many minutes. With 0, each run is a job.
job_minutes: 120

# How many networks a job trains at once on its GPU. More should be much faster: see docs/cluster.md.
runs_per_gpu: 1

# On a cluster, runs that should take no longer than this stay on the submitting machine.
local_seconds: 0
