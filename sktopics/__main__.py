"""Run the command line as `python -m sktopics`."""

import sys

from sktopics._cli import main

if __name__ == "__main__":
    sys.exit(main())
