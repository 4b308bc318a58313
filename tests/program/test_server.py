"""The explorer's server, against clients that misbehave."""

import contextlib
import http.client
import json
import os
import socket
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

import pytest
from conftest import ROOT, answer, isoflop, refusal

Start = Callable[..., str]
# A map of this takes some tenths of a second.
SLOW = {"law": "slow.toml", "compute": "1e22"}


class Client:
    def __init__(self, address: str) -> None:
        self.port, self.token = urlsplit(address).port, address.split("token=")[1]

    def path(self, question: str, query: dict[str, str]) -> str:
        return f"/{question}?{urlencode({'token': self.token} | query)}"

    def send(self, path: str, headers: dict[str, str] | None = None) -> http.client.HTTPConnection:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request("GET", path, headers=headers or {})
        return connection

    def get(self, path: str, headers: dict[str, str] | None = None) -> tuple[int, bytes]:
        with contextlib.closing(self.send(path, headers)) as connection:
            response = connection.getresponse()
            return response.status, response.read()

    def ask(self, question: str, query: dict[str, str]) -> Any:
        return json.loads(self.get(self.path(question, query))[1])

    def raw(self, request: bytes) -> bytes:
        """The start of the reply; nothing if the server hung up."""
        with socket.create_connection(("127.0.0.1", self.port), timeout=20) as connection:
            try:
                connection.sendall(request)
                return connection.recv(12)
            except ConnectionError:
                return b""


@pytest.fixture
def client(explore: Start) -> Iterator[Client]:
    """Whatever it does, the server goes on."""
    law = (ROOT / "examples/laws/repeats.toml").read_text()
    Path("slow.toml").write_text(law)
    started = Client(explore("--law slow.toml"))
    yield started
    served = started.ask("scenario", {"law": "hoffmann", "compute": "1e23"})
    assert served["values"] == answer("plan --law hoffmann --compute 1e23")


def test_every_request_needs_the_token_and_a_loopback_host(client: Client) -> None:
    assert len(client.token) == 32
    for question in ("", "map", "scenario", "favicon.ico"):
        for query in ("", "?token=", f"?token={client.token[:-1]}", f"?token={client.token[::-1]}"):
            assert client.get(f"/{question}{query}")[0] == 403
    page = client.path("", {})
    for host in ("example.test", "127.0.0.1.example.test", "localhost:80.example.test", ""):
        assert client.get(page, {"Host": host})[0] == 403
    assert client.raw(f"GET {page} HTTP/1.0\r\n\r\n".encode()).endswith(b"403")
    assert client.get(page, {"Host": "localhost:9000"})[0] == 200


def test_it_listens_on_loopback_alone(client: Client) -> None:
    tables = [Path(f"/proc/net/{name}") for name in ("tcp", "tcp6")]
    rows = [line.split() for table in tables if table.exists() for line in table.read_text().splitlines()]
    listening = [row[1] for row in rows if row[1].endswith(f":{client.port:04X}") and row[3] == "0A"]
    assert listening == [f"0100007F:{client.port:04X}"]
    assert "give another" in refusal(f"explore --port {client.port}")


def test_a_request_cannot_name_a_file(client: Client) -> None:
    Path("other.toml").write_text(Path("slow.toml").read_text())
    for law in ("other.toml", "./slow.toml", "kaplan,other.toml", "kaplan\nother.toml", "all"):
        assert "not offered" in client.ask("scenario", {"law": law})["error"]
    for key in ("table", "output", "threads", "constant"):
        assert "not a setting" in client.ask("map", {key: "other.toml"})["error"]
    assert client.get(client.path("../other.toml", {}))[0] == 404


def test_oversized_and_malformed_requests_are_refused(client: Client) -> None:
    start = f"GET {client.path('map', {})} HTTP/1.1\r\nHost: localhost\r\n".encode()
    for request in (
        b"GET /" + b"a" * 2**24,
        start + b"X: " + b"a" * 2**24,
        start + b"X: a\r\n" * 2**20,
        start + b"Content-Length: 99999999999\r\n\r\n" + b"a" * 2**20,
        start + b"Transfer-Encoding: chunked\r\n\r\nffff\r\n" + b"a" * 2**20,
        start.replace(b"GET", b"POST") + b"\r\n",
        start.replace(b"?", b"?&&=") + b"\r\n",
        b"\x00\xff\xfe nonsense\r\n\r\n",
    ):
        assert client.raw(request)[9:10] in (b"", b"4", b"5"), request[:200]
    for key, text in {
        "compute": "\udcff",
        "choose": "G=1:9:16M",
        "question": "law",
        "to.compute": "1e99",
    }.items():
        path = f"{client.path('map', {})}&{urlencode({key: text}, errors='surrogateescape')}"
        assert key.split(".")[0] in json.loads(client.get(path)[1])["error"]


def test_a_slice_of_a_cube_is_bounded(explore: Start) -> None:
    isoflop("sweep --compute 1e23,1e24 --unique-tokens 1T,2T -o cube.h5")
    client = Client(explore("cube.h5"))
    many = ",".join("0" * 2000)
    for query, why in [
        ({"variables": "0", "0": "2", "1": "0"}, "from 0 to 1"),
        ({"variables": "9", "0": "0", "1": "0"}, "from 0 to 4"),
        ({"variables": "0", "0": "0"}, "lacks"),
        ({"variables": "0", "0": many, "1": many}, "at most"),
    ]:
        assert why in client.ask("values", query)["error"]


def test_clients_may_hang_up_dawdle_and_crowd(client: Client) -> None:
    for _ in range(10):
        client.send(client.path("map", {"law": "besiroglu"})).close()
        client.send(client.path("", {})).close()
    with contextlib.ExitStack() as dawdlers, ThreadPoolExecutor(20) as pool:
        for _ in range(50):
            dawdlers.enter_context(socket.create_connection(("127.0.0.1", client.port))).sendall(b"GET / HT")
        budgets = [f"{number}e23" for number in range(1, 21)]
        served = pool.map(
            lambda compute: client.ask("scenario", {"law": "kaplan", "compute": compute}), budgets
        )
        assert [one["values"]["compute"] for one in served] == list(map(float, budgets))


def test_a_newer_request_cancels_a_stale_one(client: Client) -> None:
    with contextlib.ExitStack() as stack:
        # More than it works on at once, so the last is still waiting when its successor comes.
        sent = [client.send(client.path("map", SLOW | {"lane": lane})) for lane in "abcdefgh"]
        sent.append(client.send(client.path("map", {"law": "kaplan", "lane": "h"})))
        replies = [json.load(stack.enter_context(contextlib.closing(one)).getresponse()) for one in sent]
    assert ["error" in reply for reply in replies] == [False] * 7 + [True, False]
    assert "newer" in replies[7]["error"]


def test_the_browser_gets_the_address_in_a_private_file(explore: Start) -> None:
    Path("browser").write_text('#!/bin/sh\n{ stat -c %a "$1"; cat "$1"; } > partial; mv partial opened\n')
    Path("browser").chmod(0o755)
    with_browser = os.environ | {"BROWSER": "./browser"}
    explore("--no-open", env=with_browser)
    address = explore(env=with_browser)
    for _ in range(1000):
        if not Path("opened").exists():
            time.sleep(0.01)
    assert Path("opened").read_text().startswith("600\n")
    assert address in Path("opened").read_text()
