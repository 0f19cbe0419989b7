"""Time how quickly a report's page responds in headless Chromium: the median of five tries, up to the next paint.

PYTHONPATH=checks python benchmarks/report_page.py report.html
"""

import argparse
import statistics
from pathlib import Path

from support.browser import chromium

TRIES = 5
ACTIONS = {
    "draw the main charts": "byId('explorer-live').scrollIntoView()",
    "change a filter": "document.querySelector('#contenders input').click()",
    "open a point": "openPoint(overview.points.find((point) => point.figures.tps && passes(point)).index)",
}
TIMED = """
const [done, began] = [arguments[0], performance.now()];
ACTION;
const drawn = () => (document.querySelector('dialog[open]') ?? byId('explorer-live')).querySelector('.trace');
const wait = () => requestAnimationFrame(() => (drawn() ? setTimeout(() => done(performance.now() - began)) : wait()));
wait();
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    page = parser.parse_args().page.resolve()
    times: dict[str, list[float]] = {name: [] for name in ("load", *ACTIONS)}
    with chromium() as browser:
        for _ in range(TRIES):
            browser.get("about:blank")
            browser.get(page.as_uri())
            times["load"].append(browser.execute_script("return performance.now()"))
            for name, action in ACTIONS.items():
                times[name].append(browser.execute_async_script(TIMED.replace("ACTION", action)))
    print(f"{page.name}: {page.stat().st_size / 1e6:.1f} MB")
    for name, tries in times.items():
        print(f"{name}: {statistics.median(tries):.0f} ms")


if __name__ == "__main__":
    main()
