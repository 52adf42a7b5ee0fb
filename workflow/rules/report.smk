for target in plan.experiments:

    rule:
        name:
            target
        input:
            jobs_of(target),
        output:
            *report_of(target),
            str(plan.folder(target) / "metrics.parquet"),
        log:
            f"{RESULTS}/logs/{target}.log",
        localrule: True
        conda:
            CPU_ENV
        params:
            target=target,
            options=lambda wildcards: plan.options.arguments(),
        shell:
            logged(HISTNORM, "report {params.target} {params.options:q}")
