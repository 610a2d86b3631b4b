"""No library reports to its maker, and no web page reaches the local dashboard."""

import os
import socket
import subprocess
import sys

import pytest
from streamlit import net_util

from semcont.cli import main, serve
from semcont.core.limits import VARIABLE

from dashboard import Server
from helpers import ROOT

WATCH_IMPORTS = """
import os, sys
SWITCHES = {
    "onnxruntime": "ORT_DISABLE_TELEMETRY",
    "huggingface_hub": "HF_HUB_DISABLE_TELEMETRY",
    "openvino_telemetry": "OPENVINO_TELEMETRY_OPTOUT",
}
def watch(event, details):
    if event == "import" and details[0] in SWITCHES and os.environ.get(SWITCHES[details[0]]) != "1":
        os._exit(3)
sys.addaudithook(watch)
"""


def test_telemetry_is_off_before_a_worker_imports_any_library():
    """A worker's first sight of semcont is a pickle, and it inherits nothing from the client."""
    code = """
import pickle
pickle.loads(b"csemcont.runtimes.onnx.session\\nPasses\\n.")
assert "onnxruntime" in sys.modules and all(os.environ[name] == "1" for name in SWITCHES.values())
from huggingface_hub.utils import build_hf_headers
assert "torch" not in build_hf_headers()["user-agent"]
"""
    bare = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name and name != "DO_NOT_TRACK"}
    subprocess.run([sys.executable, "-c", WATCH_IMPORTS + code], env=bare, check=True)


def is_let_in(port, host):
    lines = ["GET /_stcore/stream HTTP/1.1", f"Host: {host}:{port}", f"Origin: http://{host}:{port}"]
    lines += ["Connection: Upgrade", "Upgrade: websocket", "Sec-WebSocket-Version: 13"]
    with socket.create_connection(("127.0.0.1", port)) as connection:
        connection.sendall("\r\n".join([*lines, f"Sec-WebSocket-Key: {'A' * 22}==", "", ""]).encode())
        return connection.recv(100).split()[1] == b"101"


def test_under_streamlit_run_it_answers_only_to_local_names(tmp_path):
    with Server(tmp_path, (sys.executable, "-m", "streamlit", "run", ROOT / "app.py", "--server.port")) as server:
        hosts = ("localhost", "127.0.0.1", "[::1]", "rebound.example")
        assert [is_let_in(server.port, host) for host in hosts] == [True, True, True, False]


@pytest.mark.parametrize(
    ("line", "environment", "names"),
    [
        ("", {}, ["localhost", "127.0.0.1", "::1"]),
        ("--limits on", {}, ["*"]),
        ("--host 0.0.0.0 --limits off", {}, ["*"]),
        ("--limits on", {"STREAMLIT_SERVER_ALLOWED_HOSTS": "semcont.example.org"}, []),
    ],
)
def test_the_command_answers_to_any_name_only_when_it_serves_others(line, environment, names, monkeypatch):
    monkeypatch.setattr(os, "environ", {key: one for key, one in os.environ.items() if key != VARIABLE} | environment)
    for name in ("get_external_ip", "get_internal_ip"):
        monkeypatch.setattr(net_util, name, getattr(net_util, name))
    options = []
    monkeypatch.setattr(serve.cli, "main", lambda given, **_: options.extend(given))
    assert main(line.split()) == 0
    assert [one.partition("=")[2] for one in options if one.startswith("--server.allowedHosts")] == names
