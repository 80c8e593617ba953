"""Runs Python that a model wrote, with no access to files, the network or this process."""

import os

from probewidgets.core.records import Execution

MAX_SECONDS = 6.0
MAX_MEMORY = 256 * 2**20
MAX_CODE = 200_000
MAX_OUTPUT = 100_000


def run_python(code: str, *, seconds: float = MAX_SECONDS) -> Execution:
    """Run code in a fresh interpreter. What it does wrong is in the result, and never raised.

    An error reads `ExceptionType: message`. Passing the time limit is a `TimeoutError`, and passing
    the limit on memory or on output a `MemoryError`.
    """
    import pydantic_monty as monty

    if len(code) > MAX_CODE:
        return Execution(error=f"MemoryError: the code is over {MAX_CODE:,} characters long")
    printed = monty.CollectString(max_bytes=MAX_OUTPUT)
    # Where CPU time can be counted, a busy machine does not turn good code into a time-out.
    counts_cpu = hasattr(os, "sched_getaffinity")
    try:
        with (
            monty.Monty(
                max_processes=1,
                request_timeout=10 * seconds + 5,
                execution_clock="cpu" if counts_cpu else "wall",
            ) as pool,
            pool.checkout(
                limits={"max_feed_duration_secs": seconds, "max_memory": MAX_MEMORY},
                os_policy={"sleep": "zero", "random_start": {"seed": 0}},
            ) as session,
        ):
            value = session.feed_run(code, print_callback=printed)
            if value is None:
                return Execution(printed.output)
            # The sandbox makes the text, so that its limits also cover a value that shares parts.
            text = session.feed_run(f"str(value)[:{MAX_OUTPUT}]", inputs={"value": value})
            return Execution(printed.output, text)
    except (monty.MontySyntaxError, monty.MontyRuntimeError) as error:
        return Execution(printed.output, error=error.display("type-msg")[:MAX_OUTPUT])
    except monty.MontyCrashedError as error:
        kind = "TimeoutError" if error.timed_out else "MemoryError"
        return Execution(printed.output, error=f"{kind}: {error}")
    except (monty.MontyConversionError, ValueError) as error:
        return Execution(printed.output, error=f"ValueError: {error}")
