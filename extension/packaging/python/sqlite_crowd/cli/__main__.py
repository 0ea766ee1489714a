"""`python -m sqlite_crowd.cli` is the command, for when pip's scripts are not on the PATH."""

import sys

from . import main

sys.exit(main())
