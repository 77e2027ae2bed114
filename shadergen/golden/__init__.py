"""Regression tests against golden images."""
