"""A real server in a temporary home, and a proxy that loses its replies. Build first, with npm run build."""

import json
import shutil
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

CLI = [shutil.which("node"), Path(__file__).parents[3] / "dist" / "cli.js"]


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def server(tmp_path):
    place = {"cwd": tmp_path, "env": {"HOME": str(tmp_path), "LERIM_DISABLE": "1"}, "text": True}

    def run(*args):
        return json.loads(subprocess.check_output([*CLI, *args, "--json"], **place))

    def wait_for(status_counts):
        deadline = time.monotonic() + 60
        while (counts := run("trace", "submissions")["status_counts"]) != status_counts:
            assert time.monotonic() < deadline, counts

    token = run("token", "create", "desk", "--access", "write", "--scope", "domain:support")["token"]
    with subprocess.Popen([*CLI, "serve", "--port", "0", "--json"], stdout=subprocess.PIPE, **place) as process:
        printed = ""
        while not printed.endswith("\n}\n") and (line := process.stdout.readline()):
            printed += line
        yield SimpleNamespace(url=json.loads(printed)["url"], token=token, run=run, wait_for=wait_for)
        process.terminate()


@pytest.fixture
def lossy(server):
    """Every request reaches the server. The first reply to each is dropped, and the second becomes a 503."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            headers = {name: self.headers[name] for name in ("authorization", "content-type")}
            reply = httpx.post(server.url + self.path, content=body, headers=headers, timeout=60)
            seen.append(body)
            if seen.count(body) > 1:
                self.send_response(503 if seen.count(body) == 2 else reply.status_code)
                self.send_header("retry-after", "0")
                self.end_headers()
                self.wfile.write(reply.content)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever).start()
        yield SimpleNamespace(url=f"http://127.0.0.1:{proxy.server_port}", seen=seen)
        proxy.shutdown()
