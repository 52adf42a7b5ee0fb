from snakemake.utils import min_version

min_version("9.27")


include: "common.smk"
include: "data.smk"
include: "runs.smk"
include: "report.smk"
