"""`python -m fca` is the `fca` command."""

from fca.cli.app import main

main()
