"""Counts the test cases in Meson's logs. Usage: count.py TEST_STATUS LINT_STATUS LOG..."""

import json
import re
import sys
from collections import Counter
from pathlib import Path

TAIL_LINES = 12


def count_program(result: str, output: str) -> Counter[str]:
    """Counts the TAP lines of one test program, or else the program as a whole."""
    counts: Counter[str] = Counter()
    for line in output.splitlines():
        if re.match(r"(not )?ok \d+ .*# (SKIP|TODO)", line):
            counts["skipped"] += 1
        elif re.match(r"ok \d+", line):
            counts["passed"] += 1
        elif re.match(r"not ok \d+", line):
            counts["failed"] += 1

    if result not in ("OK", "SKIP", "EXPECTEDFAIL"):
        # A crash or a timeout leaves no line of its own.
        counts["failed"] = max(counts["failed"], 1)
    elif not counts:
        counts["skipped" if result == "SKIP" else "passed"] = 1
    return counts


def print_failure(log: Path, program: dict[str, str]) -> None:
    """Says it again at the end, for a reader who has only the tail of the output."""
    print(f"{program['result']}: {program['name']}, in {log.parts[0]}")
    for stream in ("stdout", "stderr"):
        for line in program.get(stream, "").splitlines()[-TAIL_LINES:]:
            print(f"    {line[:300]}")


def main(test_status: str, lint_status: str, *logs: str) -> int:
    counts: Counter[str] = Counter()
    for log in filter(Path.exists, map(Path, logs)):
        for line in log.read_bytes().splitlines():
            program = json.loads(line)
            own = count_program(program["result"], program["stdout"])
            counts += own
            if own["failed"]:
                print_failure(log, program)

    # A build that fails runs no test.
    if test_status != "0" or not counts:
        counts["failed"] = max(counts["failed"], 1)
    if lint_status != "0":
        counts["failed"] += 1

    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    print(f"{counts['passed']} passed, {counts['failed']} failed{skipped}")
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
