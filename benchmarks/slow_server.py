"""An OpenAI-compatible server on loopback that answers "42" after a fixed wait.

It runs in a process of its own and does little work, so that clients are what is measured.
"""

import asyncio
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.request import ProxyHandler, build_opener

COMPLETION = {
    "id": "c",
    "object": "chat.completion",
    "created": 0,
    "model": "slow",
    "choices": [
        {"index": 0, "message": {"role": "assistant", "content": "42"}, "finish_reason": "stop"}
    ],
    "usage": {"prompt_tokens": 10, "completion_tokens": 1, "total_tokens": 11},
}


@contextmanager
def slow_server(latency: float = 0.2) -> Iterator[str]:
    """Yields the base URL."""
    command = [sys.executable, __file__, str(latency)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield f"http://127.0.0.1:{int(process.stdout.readline())}/v1"
        finally:
            process.kill()


def traffic(url: str) -> tuple[int, float]:
    """The calls since this was last asked, and the seconds from the first to the last reply."""
    with build_opener(ProxyHandler({})).open(f"{url}/traffic") as response:
        calls, seconds = json.load(response)
    return calls, seconds


async def _serve(latency: float) -> None:
    arrivals: list[float] = []

    async def talk(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while head := await reader.readuntil(b"\r\n\r\n"):
                if length := re.search(rb"content-length: *(\d+)", head.lower()):
                    await reader.readexactly(int(length[1]))
                    arrivals.append(time.perf_counter())
                    await asyncio.sleep(latency)
                    body = json.dumps(COMPLETION)
                else:
                    span = arrivals[-1] - arrivals[0] + latency if arrivals else 0
                    body = json.dumps([len(arrivals), span])
                    arrivals.clear()
                fields = f"Content-Type: application/json\r\nContent-Length: {len(body)}"
                writer.write(f"HTTP/1.1 200 OK\r\n{fields}\r\n\r\n{body}".encode())
        writer.close()

    server = await asyncio.start_server(talk, "127.0.0.1", 0, backlog=512)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(_serve(float(sys.argv[1])))
