"""A hub that hangs, breaks off or refuses, played by a server on loopback. And the two examples that download."""

import http.server
import os
import threading
from dataclasses import replace

import pytest

import semcont
from semcont import InputError
from semcont.models.hubs import downloads
from semcont.ui.examples import examples

WEIGHTS = b"w" * 4096


class Hub(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        fault = self.server.fault
        if fault == "silent":
            return self.server.over.wait()
        self.send_response(403 if fault == "refuses" else 200)
        for name, value in {"ETag": '"abc"', "X-Repo-Commit": "c" * 40, "Content-Length": len(WEIGHTS)}.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        if self.server.fault is None:
            self.wfile.write(WEIGHTS)
        elif self.server.fault == "breaks off" and not self.headers["Range"]:
            self.wfile.write(WEIGHTS[:100])
        elif self.server.fault == "stalls":
            self.server.over.wait()

    def log_message(self, *words):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.over = threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        constants = {"ENDPOINT": address, "HF_HUB_CACHE": str(tmp_path), "HF_HUB_ETAG_TIMEOUT": 0.1}
        constants |= {"HUGGINGFACE_CO_URL_TEMPLATE": address + "/{repo_id}/resolve/{revision}/{filename}"}
        for name, value in (constants | {"HF_HUB_DOWNLOAD_TIMEOUT": 0.1}).items():
            monkeypatch.setattr(f"huggingface_hub.constants.{name}", value)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr("time.sleep", lambda seconds: None)  # between the library's own tries
        yield server
        server.over.set()
        server.shutdown()


@pytest.mark.parametrize("fault", ["silent", "stalls", "breaks off", "refuses"])
def test_a_failed_download_is_named_and_spoils_no_later_one(fault, hub):
    hub.fault = fault
    with pytest.raises(InputError, match="could not be downloaded"):
        semcont.run(examples()["A real photo"])
    hub.fault = None
    assert downloads.repository_file("timm/resnet18.a1_in1k", None, downloads.WEIGHTS, None).read_bytes() == WEIGHTS


@pytest.mark.parametrize("fault", ["silent", "stalls", "breaks off", "refuses"])
def test_a_failed_download_from_an_address_is_not_kept(fault, hub, monkeypatch, tmp_path):
    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    monkeypatch.setattr("pooch.downloaders.DEFAULT_TIMEOUT", 0.5)
    url, hub.fault = f"http://127.0.0.1:{hub.server_port}/weights.pth", fault
    with pytest.raises(InputError, match="could not be downloaded"):
        downloads.from_url(url, "a model", None)
    assert list((tmp_path / "hub/checkpoints").iterdir()) == []
    hub.fault = None
    assert downloads.from_url(url, "a model", None).read_bytes() == WEIGHTS


@pytest.mark.parametrize(("name", "label"), [("A real photo", "cat|tabby"), ("Sunglasses", "sunglass")])
def test_a_photo_example_runs_to_the_end(name, label, tmp_path):
    few = {"rise.masks": 10, "model.compile": False, "evidence.deletion": False}
    few |= {
        f"{one}.{key}": value for one in ("lime", "kernelshap") for key, value in (("samples", 16), ("segments", 4))
    }
    try:
        trace = semcont.run(replace(examples()[name], steps=1).adjusted(few))
    except InputError as error:
        if error.note.code != "download_failed" or os.environ.get("CI"):
            raise
        pytest.skip("the weights cannot be downloaded")
    semcont.save(trace, tmp_path)
    assert list(semcont.load(tmp_path).maps) == ["rise", "lime", "kernelshap", "gradcam"]
    assert any(word in trace.label(trace.target) for word in label.split("|"))
    if name == "Sunglasses":
        assert trace.outputs[-1] > 5 * trace.outputs[0]
