"""Metrics and significance, for the benchmark and for `histnorm evaluate` alike."""
