"""The `bodyshop` command."""

import signal
import sys

from bodyshop import _native


def main() -> None:
    # Python's own handler would wait for the command to return.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.main(["bodyshop", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
