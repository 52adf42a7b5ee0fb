rule prepare_data:
    """Download and preprocess one split, lexicon or auxiliary task."""
    output:
        f"{RESULTS}/data/{{name}}.parquet",
    log:
        f"{RESULTS}/logs/data/{{name}}.log",
    localrule: True
    conda:
        CPU_ENV
    params:
        results=lambda wildcards: RESULTS,
    shell:
        logged(
            HISTNORM, "prepare-file {params.results:q} data/{wildcards.name:q}.parquet"
        )
