"""Stands before a real search server, to watch requests and to spoil bulk ones on demand."""

import json
import threading
import uuid
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def relay(self):
        relay = self.server
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        relay.authorizations.add(self.headers.get("authorization"))
        fault = None
        if "_bulk" in self.path and b"jurisner-probe" not in body:
            relay.bulk_sizes.append(len(body))
            fault = relay.faults.pop(0) if relay.faults else None
        if fault == "busy":
            self.answer(429, [("content-type", "application/json")], b"{}")
            return
        if fault == "item":
            body = body.split(b"\n", 2)[2]
        with closing(HTTPConnection(relay.upstream)) as upstream:
            headers = {**self.headers, "Content-Length": len(body)}
            upstream.request(self.command, self.path, body, headers)
            reply = upstream.getresponse()
            content = reply.read()
        if fault == "item":
            refused = {"index": {"_id": "?", "status": 429, "error": {"type": "rejected"}}}
            items = [refused, *json.loads(content)["items"]]
            content = json.dumps({"errors": True, "items": items}).encode()
        if fault != "lost":
            self.answer(reply.status, reply.getheaders(), content)

    def answer(self, status, headers, content):
        self.send_response(status)
        for name, value in headers:
            if name.lower() not in ("content-length", "transfer-encoding"):
                self.send_header(name, value)
        self.send_header("content-length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_PUT = do_POST = relay

    def log_message(self, *_):
        pass


@contextmanager
def relay_to(server, tls=None):
    """Faults: `busy` refuses a request, `item` its first item, and `lost` drops the answer."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as relay:
        if tls:
            relay.socket = tls.wrap_socket(relay.socket, server_side=True)
        relay.upstream = server.removeprefix("http://")
        relay.faults, relay.bulk_sizes, relay.authorizations = [], [], set()
        scheme = "https" if tls else "http"
        relay.url = f"{scheme}://127.0.0.1:{relay.server_port}/test-{uuid.uuid4().hex}"
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        try:
            yield relay
        finally:
            relay.shutdown()
