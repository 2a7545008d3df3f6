"""`python -m tensorflow_ext`: the same as the `tensorflow-ext` command."""

import sys

from tensorflow_ext._src.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
