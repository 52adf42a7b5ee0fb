keep-going: true
rerun-incomplete: true
# A run's id holds all that it depends on, so a change of code or environment must not rerun it.
rerun-triggers: [mtime, params]
# The default scheduler solves an optimization problem for every round of jobs.
scheduler: greedy
