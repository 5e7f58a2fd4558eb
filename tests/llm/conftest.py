import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


def completion(content):
    return {"choices": [{"index": 0, "message": {"role": "assistant", "content": content}}]}


class Handler(BaseHTTPRequestHandler):
    """Plays the server's `script`: a text, a status, a JSON body, raw bytes, "hang" or "drop".

    A tuple is a status and its JSON body.
    """

    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append({"path": self.path, "key": self.headers["Authorization"], **body})
        server.headers.append(dict(self.headers))
        step = (
            server.script.pop(0) if server.script else server.reply(body["messages"][0]["content"])
        )
        if step == "hang":
            server.closing.wait(30)
        if step in ("hang", "drop"):
            return
        status = step if isinstance(step, int) else 200
        if isinstance(step, tuple):
            status, step = step
        elif isinstance(step, int):
            step = {"error": {"message": f"scripted {step}"}}
        elif isinstance(step, str):
            step = completion(step)
        payload = step if isinstance(step, bytes) else json.dumps(step).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(payload)))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    """An OpenAI-compatible server on loopback, which is also the client's default address."""
    pytest.importorskip("openai")
    for name in list(os.environ):
        if name.startswith("OPENAI_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    # Each new client would spend a tenth of a second on certificates, which plain HTTP never uses.
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.script, server.reply = [], [], lambda prompt: "2"
        server.headers = []
        server.closing, server.url = threading.Event(), f"http://127.0.0.1:{server.server_port}/v1"
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.closing.set()
        server.shutdown()
        thread.join()


@pytest.fixture(autouse=True)
def user_cache(monkeypatch, tmp_path):
    """Keep the default cache out of the real home folder."""
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "user" / name)
    return tmp_path / "user" / "sktopics" / "answers"
