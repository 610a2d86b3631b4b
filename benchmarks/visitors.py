"""A server on loopback, and visitors who speak Streamlit's protocol as a browser does, without the cost of drawing."""

import asyncio
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect


@contextmanager
def cold_server() -> Iterator[int]:
    """The port of a server with an empty cache. Meanwhile, this process's store is the server's."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    before = os.environ["SEMCONT_HOME"]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as os.environ["SEMCONT_HOME"]:
        command = [sys.executable, "-m", "semcont", "--port", str(port)]
        headless = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"}
        with subprocess.Popen(command, env=headless, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            try:
                while process.poll() is None:
                    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                        break
                    time.sleep(0.05)
                yield port
            finally:
                process.kill()
                os.environ["SEMCONT_HOME"] = before


@dataclass(frozen=True)
class Wait:
    first: float  # seconds until the first heatmap
    whole: float


async def _rerun(link: ClientConnection, query: str, fragment: str = "") -> None:
    message = BackMsg()
    message.rerun_script.query_string = query
    message.rerun_script.fragment_id, message.rerun_script.is_auto_rerun = fragment, bool(fragment)
    await link.send(message.SerializeToString())


async def watch(link: ClientConnection, query: str = "") -> Wait:
    """Ask for the Explore page, and follow it until nothing is left to poll."""
    began, first, polling = time.perf_counter(), 0.0, None
    await _rerun(link, query)
    while True:
        data = await link.recv(decode=False)
        message = ForwardMsg.FromString(data)
        kind = message.WhichOneof("type")
        if not first and b", frame 0" in data:
            first = time.perf_counter() - began
        if kind == "page_info_changed":
            query = message.page_info_changed.query_string
        elif kind == "auto_rerun":
            polling = message.auto_rerun
        elif kind == "script_finished" and message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            polling = None
        elif kind == "script_finished":
            if polling is None:
                assert first, "the page showed no heatmap"
                return Wait(first, time.perf_counter() - began)
            await asyncio.sleep(polling.interval)
            await _rerun(link, query, polling.fragment_id)


def link_to(port: int) -> connect:
    return connect(
        f"ws://127.0.0.1:{port}/_stcore/stream", max_size=None, proxy=None, ping_interval=None, open_timeout=60
    )


async def visit(port: int, query: str = "") -> Wait:
    async with link_to(port) as link:
        return await watch(link, query)
