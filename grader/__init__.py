"""gridwalk: an autograded exercise kit for search on grids."""

import sys

from grader.released import Forwarder

__version__ = "0.1.0"

sys.meta_path.append(Forwarder())
