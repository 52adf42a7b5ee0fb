"""Checking a normalization by hand."""
