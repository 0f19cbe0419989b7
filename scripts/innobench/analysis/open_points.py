"""Which points of an adaptive campaign deserve another repeat.

The runner calls `python -m innobench.analysis.open_points DIR`, which keeps numpy out of the process that measures.
"""

import json
import sys
from pathlib import Path

from innobench.analysis.compare.model import deciding_metric
from innobench.analysis.compare.verdicts import compare
from innobench.analysis.points import order
from innobench.errors import InnobenchError
from innobench.results.model import Point
from innobench.results.reader import Campaign, open_campaign


def open_points(campaign: Campaign) -> list[Point]:
    """Points at which some contender's verdict against the baseline is inconclusive. The runner applies the cap."""
    found = {
        result.point
        for result in compare(campaign).points
        if result.verdict == "inconclusive" and result.metric == deciding_metric(result.point)
    }
    return sorted(found, key=order)


if __name__ == "__main__":
    try:
        print(json.dumps([point.model_dump() for point in open_points(open_campaign(Path(sys.argv[1])))]))
    except InnobenchError as error:
        sys.exit(str(error))
