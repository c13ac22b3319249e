"""A stand-in for an OpenAI-compatible server, on loopback, that fails as it is told to."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock

import httpcore2

# Each new client would read the system's certificates again, which was half of these tests' time.
_certificates = cache(httpcore2.default_ssl_context)


@dataclass
class Response:
    """Anything but a plain reply. A `body` that is no string is sent as JSON."""

    status: int = 200
    body: object = ""
    headers: dict = field(default_factory=dict)
    delay: float = 0.0
    trickle: int = 0  # spaces before the body, 20 a second


def completion(text, finish_reason="stop", delay=0.0, **message):
    message = {"role": "assistant", "content": text, **message}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return Response(body={"object": "chat.completion", "choices": [choice]}, delay=delay)


def error(status, message="Something went wrong", retry_after=0.001, **details):
    """By default it asks for a retry at once, which keeps a test quick."""
    body = {"error": {"message": message, **details}}
    return Response(status, body, {"Retry-After": str(retry_after)})


@dataclass
class Received:
    """A request, as the server saw it."""

    path: str
    headers: dict
    body: dict
    time: float

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]


class ChatServer(ThreadingHTTPServer):
    """Set `answer` to a function from a `Received` to a reply's text or a `Response`."""

    request_queue_size = 64

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.requests, self.lock = answer, [], threading.Lock()
        self.models = None  # the entries of /v1/models, if it has that list
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    @property
    def prompts(self):
        return [request.prompt for request in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        models = self.server.models
        self._respond(error(404) if models is None else Response(body={"data": models}))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Received(self.path, headers, body, time.monotonic())
        with self.server.lock:
            self.server.requests.append(request)
        is_chat = self.path == "/v1/chat/completions"
        response = self.server.answer(request) if is_chat else error(404, "Not found")
        self._respond(completion(response) if isinstance(response, str) else response)

    def _respond(self, response):
        time.sleep(response.delay)
        is_text = isinstance(response.body, str)
        data = (response.body if is_text else json.dumps(response.body)).encode()
        kind = "text/html" if is_text else "application/json"
        with suppress(OSError):  # the client has given up
            self.send_response(response.status)
            usual = {"Content-Type": kind, "Content-Length": len(data) + response.trickle}
            for name, value in (usual | response.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            for _ in range(response.trickle):
                self.wfile.write(b" ")
                time.sleep(0.05)
            self.wfile.write(data)

    def log_message(self, *_):
        pass


@contextmanager
def fake_chat_server(answer=lambda request: "4"):
    with ChatServer(answer) as server, mock.patch("httpcore2.default_ssl_context", _certificates):
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
