import json
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit

from . import _limits

Json = dict[str, Any]


class GatewayError(Exception):
    """The gateway refused a request, or did not answer, in which case `status` is None."""

    def __init__(self, message: str, status: int | None = None, index: int | None = None) -> None:
        super().__init__(message)
        self.status = status
        #: Which of the events sent was at fault.
        self.index = index


def encoded(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, default=str).encode(errors="replace")


class Gateway:
    """The HTTP API. It follows no redirect, so the token goes nowhere else."""

    def __init__(self, url: str, token: str) -> None:
        self._url = urlsplit(url)
        if self._url.scheme not in ("http", "https") or not self._url.hostname:
            raise ValueError("DEBTWATCH_URL must be a URL that starts with http:// or https://")
        if not token:
            raise ValueError("There is no token: pass one, or set DEBTWATCH_TOKEN")
        self._headers = {"authorization": f"Bearer {token}", "content-type": "application/json"}

    def request(
        self, path: str, body: bytes | None = None, seconds: float = _limits.ANSWER_SECONDS
    ) -> Json:
        """A GET, or with a body a POST."""
        url = self._url
        host = url.netloc.rpartition("@")[2]
        connect = HTTPSConnection if url.scheme == "https" else HTTPConnection
        connection = connect(host, timeout=seconds)
        try:
            method = "GET" if body is None else "POST"
            connection.request(method, url.path.rstrip("/") + path, body, self._headers)
            response = connection.getresponse()
            status, answer = response.status, response.read()
        except (OSError, HTTPException) as error:
            raise GatewayError(f"cannot reach the gateway at {host}: {error}") from error
        finally:
            connection.close()
        try:
            reply: Json = dict(json.loads(answer))
        except (ValueError, TypeError):
            reply = {"error": "the answer is not Debtwatch's"}
        if status < 300 and "error" not in reply:
            return reply
        message = f"the gateway at {host} answered {status}: {reply.get('error')}"
        raise GatewayError(message, status, reply.get("index"))
