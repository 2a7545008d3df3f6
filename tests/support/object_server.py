"""A server on loopback that is both a web server and S3 with one bucket, and can misbehave."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

BUCKET = "bucket"
SECRET = "dummy-secret-key"
# Of a listing.
PAGE = 4


class ObjectServer(ThreadingHTTPServer):
    """Serves the files under `root`.

    Attributes:
        sent: The bytes of files that it has sent.
        mishap: Is given each request, and returns None, "drop", "cut", "short" or a status.
    """

    request_queue_size = 256

    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.root, self.lock = root, threading.Lock()
        self.sent = self.later_pages = 0
        self.knows_ranges = True
        self.mishap = lambda request: None
        self.endpoint = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, request, address):
        """A client that hangs up is no error."""

    def url(self, scheme, name):
        return f"s3://{BUCKET}/{name}" if scheme == "s3" else f"{self.endpoint}/{BUCKET}/{name}"

    def options(self, scheme):
        """With the endpoint and the keys given, no client looks for them elsewhere."""
        if scheme != "s3":
            return None
        return {
            "key": "dummy-access-key",
            "secret": SECRET,
            "endpoint_url": self.endpoint,
            "client_kwargs": {"region_name": "us-east-1"},
            "config_kwargs": {"retries": {"total_max_attempts": 1}, "proxies": {}},
        }


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def do_GET(self):
        with self.server.lock:
            mishap = self.server.mishap(self)
        parts = urlsplit(self.path)
        query = dict(parse_qsl(parts.query))
        path = self.server.root / unquote(parts.path).removeprefix(f"/{BUCKET}").lstrip("/")
        if mishap == "drop":
            self.close_connection = True
        elif isinstance(mishap, int):
            self._reply(mishap, b"")
        elif "list-type" in query:
            self._list(query)
        elif path.is_file():
            self._file(path, mishap)
        elif path.is_dir() and "AWS4" not in self.headers.get("Authorization", ""):
            links = "".join(f'<a href="{each.name}">a</a>' for each in path.iterdir())
            self._reply(200, links.encode(), {"Content-Type": "text/html"})
        else:
            self._reply(404, b"<Error><Code>NoSuchKey</Code></Error>")

    do_HEAD = do_GET

    def _reply(self, status, body, headers=(), cut=False):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[: len(body) // 2] if cut else body)
        self.close_connection |= cut

    def _file(self, path, mishap):
        size, status, headers = path.stat().st_size, 200, {"ETag": _tag(path)}
        if self.command == "HEAD":
            return self._reply(200, b"", headers | {"Content-Length": size})
        first, last = 0, size - 1
        if "Range" in self.headers and self.server.knows_ranges:
            first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
            status, headers["Content-Range"] = 206, f"bytes {first}-{last}/{size}"
        with path.open("rb") as file:
            file.seek(first)
            body = file.read((last + 1 - first) // (2 if mishap == "short" else 1))
        with self.server.lock:
            self.server.sent += len(body)
        return self._reply(status, body, headers, cut=mishap == "cut")

    def _list(self, query):
        root, prefix = self.server.root, query.get("prefix", "")
        folder = root / prefix.rpartition("/")[0]
        found = sorted(folder.iterdir()) if folder.is_dir() else []
        start = int(query.get("continuation-token", 0))
        end = start + min(PAGE, int(query.get("max-keys", PAGE)))
        self.server.later_pages += start > 0
        entries = [
            f"<CommonPrefixes><Prefix>{path.relative_to(root)}/</Prefix></CommonPrefixes>"
            if path.is_dir()
            else f"<Contents><Key>{path.relative_to(root)}</Key><ETag>{_tag(path)}</ETag>"
            f"<Size>{path.stat().st_size}</Size></Contents>"
            for path in found[start:end]
        ]
        more = f"<NextContinuationToken>{end}</NextContinuationToken>" * (end < len(found))
        facts = f"<KeyCount>{len(entries)}</KeyCount>"
        facts += f"<IsTruncated>{str(bool(more)).lower()}</IsTruncated>"
        self._reply(
            200, f"<ListBucketResult>{facts}{more}{''.join(entries)}</ListBucketResult>".encode()
        )


def _tag(path):
    facts = path.stat()
    return '"' + hashlib.md5(f"{facts.st_size} {facts.st_mtime_ns}".encode()).hexdigest() + '"'
