"""An OpenAI-compatible server on loopback that does what a test's script says."""

import json
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import probewidgets as pw

CUT = object()
"""Close the connection with no reply."""
CUT_SHORT = object()
"""Close the connection in the middle of the body."""
HANG = object()
"""Say nothing until the server stops."""
TRICKLE = object()
"""Send white space until the server stops, as gateways do to keep a connection open."""


@dataclass
class Call:
    number: int
    path: str
    headers: dict
    body: dict

    @property
    def question(self):
        return self.body["messages"][-1]["content"]


@dataclass
class Response:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


def completion(content="ok", *, finish="stop", usage=(10, 5), **message):
    choice = {"message": {"role": "assistant", "content": content, **message}}
    body = {"choices": [{**choice, "index": 0, "finish_reason": finish}]}
    head = {"id": "c", "object": "chat.completion", "created": 0, "model": "scripted"}
    counts = usage and {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
    return Response({**head, **body, "usage": counts and {**counts, "total_tokens": sum(usage)}})


def failure(status, message="It went wrong.", *, headers=None, **details):
    return Response({"error": {"message": message, **details}}, status, headers or {})


class ScriptedServer(ThreadingHTTPServer):
    """`script(call)` returns an answer's text, a `Response`, or one of the faults above."""

    request_queue_size = 256

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.calls = []
        self.most_at_once = 0
        self.at_once = 0
        self.lock = threading.Lock()
        self.stopped = threading.Event()
        self.connections = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def endpoint(self, name="scripted", **settings):
        return pw.Endpoint(name, base_url=self.url, **settings)

    def stop(self):
        """Die, as a killed server does: cut every connection and accept no more."""
        self.shutdown()
        self.server_close()
        self.stopped.set()
        for connection in self.connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def __exit__(self, *_):
        self.stop()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections.append(self.connection)
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        headers = {name.lower(): value for name, value in self.headers.items()}
        with server.lock:
            call = Call(len(server.calls), self.path, headers, body)
            server.calls.append(call)
            server.at_once += 1
            server.most_at_once = max(server.most_at_once, server.at_once)
        try:
            action = server.script(call)
        finally:
            with server.lock:
                server.at_once -= 1
        if isinstance(action, str | Response):
            self._send(completion(action) if isinstance(action, str) else action)
        else:
            self._break(action)

    do_GET = do_HEAD = do_POST

    def _send(self, response):
        body = response.body
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self._begin(response.status, {"Content-Length": len(data), **response.headers})
        if self.command != "HEAD":
            self.wfile.write(data)

    def _break(self, fault):
        self.close_connection = True
        if fault is HANG:
            self.server.stopped.wait()
        elif fault is not CUT:
            self._begin(200, {"Content-Length": 10**6})
            self.wfile.write(b'{"choices": ')
            while fault is TRICKLE and not self.server.stopped.wait(0.02):
                self.wfile.write(b" ")

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *_):
        pass
