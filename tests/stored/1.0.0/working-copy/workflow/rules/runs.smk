# The three rules differ only in where they run. The declared output is a marker that is written
# last, so Snakemake never removes a model or a checkpoint.
ruleorder: execute_short_run > execute_neural_run > execute_run


rule execute_run:
    """Train one run, and make the predictions that are wanted of it."""
    input:
        data_of_run,
    output:
        f"{RESULTS}/runs/{{run}}/scored-{{evaluations}}.json",
    log:
        f"{RESULTS}/logs/runs/{{run}}/scored-{{evaluations}}.log",
    conda:
        CPU_ENV
    resources:
        runtime=lambda wildcards, attempt: plan.minutes(wildcards.run, attempt),
        mem_mb=lambda wildcards, attempt: plan.megabytes(wildcards.run, attempt),
        gpu=lambda wildcards: plan.gpus(wildcards.run),
    params:
        spec=spec_of_run,
    shell:
        logged("printf %s {params.spec:q} |", EXECUTE, "-")


use rule execute_run as execute_neural_run with:
    wildcard_constraints:
        run=plan.pattern("neural"),
    conda:
        NEURAL_ENV


use rule execute_run as execute_short_run with:
    wildcard_constraints:
        run=plan.pattern("short"),
    localrule: True
