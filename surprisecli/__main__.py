"""`python -m surprisecli` runs the `surprise` command."""

from surprisecli.cli import main

if __name__ == "__main__":
    main()
