"""The runs of a campaign."""

import json
import os
from typing import Any

from . import _native


def records(folder: str | os.PathLike[str]) -> list[dict[str, Any]]:
    """A flat dict for each run in a results directory, ready for a DataFrame.

    These are the rows of the report's `runs.csv`, with `None` for an empty field.
    """
    header, rows = json.loads(_native.records(os.fsdecode(folder)))
    return [dict(zip(header, row, strict=True)) for row in rows]
