"""Prints how long a report takes to answer its reader, as CSV. usage: report_times.py PAGE AXIS"""

import sys
import time

from browser import Browser

# The time runs from the reader's event until the charts are drawn, and the frame that shows them is painted.
TIMED = """const [control, value, done] = arguments;
const start = performance.now();
if (value === null) control.click();
else Object.assign(control, {value}).dispatchEvent(new Event(control.options ? 'change' : 'input'));
const wait = () => document.getElementById('explorer').ariaBusy === 'true' ? setTimeout(wait, 5) :
    requestAnimationFrame(() => setTimeout(() => done((performance.now() - start) / 1000)));
wait();"""


def cpu_seconds(page):
    """Of the process that runs and lays out the page."""
    metrics = page.driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    return next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime")


def slowest(page, events):
    times = []
    for control, value in events:
        before = cpu_seconds(page)
        times.append((page.driver.execute_async_script(TIMED, control, value), cpu_seconds(page) - before))
        page.settle()
    return [max(each) for each in zip(*times, strict=True)]


def main(path, axis):
    page = Browser()
    try:
        start = time.monotonic()
        page.open(path)
        opening = time.monotonic() - start
        page.driver.execute_cdp_cmd("Performance.enable", {})
        print(f"step,seconds,cpu_seconds\nopening,{opening:.2f},{cpu_seconds(page):.2f}")
        x, y, search = (page.find(name) for name in ("#x", "#y", "#search"))
        times, hashes = page.head("kernel_us", "input"), page.head("point", "input")
        steps = {
            "sorting": [(page.head(name, "button"), None) for name in ("instructions", "instructions", "point", axis)],
            "filtering": [(times, ">400"), (times, ""), (hashes, "a"), (hashes, ""), (search, "ab"), (search, "")],
            "changing an axis": [(x, "instructions"), (x, "registers"), (y, "dram_bytes"), (y, "kernel_us")],
        }
        for step, events in steps.items():
            seconds, cpu = slowest(page, events)
            print(f"{step} (the slowest of {len(events)}),{seconds:.2f},{cpu:.2f}")
    finally:
        page.driver.quit()


if __name__ == "__main__":
    main(*sys.argv[1:])
