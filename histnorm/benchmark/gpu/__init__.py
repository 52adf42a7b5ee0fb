"""`python -m histnorm.benchmark.gpu` proves a GPU. It imports no more than a neural run does."""
