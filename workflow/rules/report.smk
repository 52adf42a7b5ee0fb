for target in plan.experiments:

    rule:
        name:
            target
        input:
            jobs_of(target),
        output:
            *report_of(target),
            f"{RESULTS}/{target}/metrics.parquet",
        log:
            f"{RESULTS}/logs/{target}.log",
        localrule: True
        conda:
            CPU_ENV
        params:
            target=target,
            options=lambda wildcards: plan.options.as_arguments(),
        shell:
            logged(HISTNORM, "report {params.target} {params.options:q}")
