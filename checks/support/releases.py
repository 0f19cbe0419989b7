"""Made-up releases with known speeds, for bisect to search."""

import math
import random

from innobench.jobs.bisect.search import Search
from innobench.util.errors import InputError


def search(speeds, *, noise=0.01, seed=1, broken=(), repeats=5, **options):
    """The answer for releases r0, r1 and so on. The host drifts from block to block by more than the noise."""
    draw = random.Random(seed)
    known = {f"r{place}": speed for place, speed in enumerate(speeds)}

    def measure(_name, engines):
        for engine in set(engines) & set(broken):
            raise InputError(f"{engine} did not start", engine=engine)
        drifts = [draw.gauss(0, 0.1) for _ in range(repeats)]
        return [{engine: known[engine] * math.exp(draw.gauss(drift, noise)) for engine in engines} for drift in drifts]

    return Search(list(known), measure, **options).run()


def bisect_outcomes(count, *, loss, noise, gradual=False, releases=16):
    """For each seeded search, "right" or "wrong" if it blamed a release, and else why it did not."""
    found = []
    for seed in range(count):
        culprit = 1 + seed % (releases - 1)
        shares = [place / (releases - 1) if gradual else place >= culprit for place in range(releases)]
        answer = search([(1 - loss) ** share for share in shares], noise=noise, seed=seed)
        right = not gradual and answer.first_bad == f"r{culprit}"
        found.append(answer.kind if answer.kind != "found" else "right" if right else "wrong")
    return found
