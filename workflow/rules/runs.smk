rule write_specs:
    """Write each job's runs to a file, which a node can execute without the config."""
    output:
        temp(directory(bundles.spec_folder)),
    log:
        f"{RESULTS}/logs/jobs/specs.log",
    localrule: True
    conda:
        CPU_ENV
    params:
        options=lambda wildcards: plan.options.arguments(scheduling=True),
    shell:
        logged(HISTNORM, "write-specs {params.options:q}")


# The three rules differ only in where they run. Snakemake knows of no file in a run's folder, so
# it never removes a model or a checkpoint.
rule execute_run:
    """Train a bundle's unfinished runs, and make the predictions that are wanted of them."""
    input:
        data_of_job,
        specs=bundles.spec_folder,
    output:
        touch(f"{RESULTS}/jobs/{{job}}.done"),
    log:
        f"{RESULTS}/logs/jobs/{{job}}.log",
    wildcard_constraints:
        job="plain-.+",
    conda:
        CPU_ENV
    threads: cores_of_job
    resources:
        runtime=lambda wildcards, attempt: bundles.minutes(wildcards.job, attempt),
        mem_mb=lambda wildcards, attempt: bundles.megabytes(wildcards.job, attempt),
        gpu=lambda wildcards: bundles.gpus(wildcards.job),
    params:
        each=lambda wildcards: bundles.threads(wildcards.job),
        together=lambda wildcards: bundles.together(wildcards.job),
    shell:
        shown(
            EXECUTE,
            "{input.specs:q}/{wildcards.job:q}.jsonl",
            "--workers $(({threads} / {params.each})) --threads {params.each}",
            "--together {params.together}",
        )


use rule execute_run as execute_neural_run with:
    wildcard_constraints:
        job="neural-.+",
    conda:
        NEURAL_ENV


use rule execute_run as execute_short_run with:
    wildcard_constraints:
        job="short-.+",
    localrule: True
