"""The time of an extraction, in a way that a busy machine changes little."""

import json
import resource
import subprocess
from typing import Any


def report_of(command: list[Any]) -> dict[str, Any]:
    """What a command on one thread prints as JSON. Its `seconds` are at most its CPU time."""

    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return {**report, "seconds": min(report["seconds"], spent() - before)}
