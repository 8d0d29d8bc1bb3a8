"""`toughnut` and `python -m toughnut`: replaces the process with the bundled executable."""

import os
import sys

from ._native import Error
from ._program import get_program_path


def main() -> None:
    try:
        os.execv(get_program_path(), ["toughnut", *sys.argv[1:]])
    except (Error, OSError) as error:
        print(f"toughnut: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
