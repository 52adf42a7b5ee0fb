# The rules come with the installed package, so a new release needs no change to this file.
from histnorm.benchmark.shipped import RULES


configfile: "config/config.yaml"


include: RULES


rule all:
    default_target: True
    input:
        default_reports(),
