"""The time to replay a finished evaluation from its file, beside the time of the run itself."""

import argparse
import tempfile
from pathlib import Path

from evaluate import LATENCY, evaluate, sums
from slow_server import slow_server, traffic


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="1,000 cases in place of 10,000")
    data = sums(1000 if parser.parse_args().quick else 10_000)
    with slow_server(LATENCY) as url, tempfile.TemporaryDirectory() as folder:
        times = {}
        for name in ("run", "replay"):
            times[name], cpu = evaluate(data, url, Path(folder, "sums.study"))
            print(f"{name}: {times[name]:.2f} s, {cpu:.2f} s of CPU, {traffic(url)[0]:,} calls")
    print(f"The replay is {times['run'] / times['replay']:.0f} times faster.")


if __name__ == "__main__":
    main()
