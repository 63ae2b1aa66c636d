"""Train the bundles: the same as `riskdesk train`."""

import sys

from riskdesk.dashboard.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
