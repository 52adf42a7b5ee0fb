# snakemake --profile slurm [TARGET]. docs/cluster.md explains the settings.
executor: slurm
jobs: 100
cores: 100 # or a job's threads are capped at the login node's
local-cores: 2
retries: 2
latency-wait: 60
# The default, sacct, notices no failure on a cluster without an accounting database.
slurm-status-command: squeue
# Snakemake waits for a preempted job to come back, which it only does if it may be requeued.
slurm-requeue: true

# default-resources:
#   slurm_account: my_account
#   slurm_partition: cpu
# set-resources:
#   execute_neural_run:
#     slurm_partition: gpu
#     gpu_model: a100
