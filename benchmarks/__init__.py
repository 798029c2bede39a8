"""Speed targets, each timed beside its peer. Run `python -m benchmarks --help`."""
