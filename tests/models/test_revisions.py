"""A hub whose models are updated, played by a server on loopback."""

import hashlib
import http.server
import threading
from urllib.parse import unquote

import pytest
import safetensors.torch
import timm
import torch

import semcont
from semcont import InputError
from semcont.modalities.image.model.architectures import load_hub
from semcont.models.hubs.checkpoints import TOKENIZER, Heads, opened
from semcont.models.hubs.names import name_or_path
from semcont.models.hubs.revisions import pinned

from texts import tiny_bert

OLD, NEW, PROPOSED = "a" * 40, "b" * 40, "c" * 40
BIAS = {OLD: 1.0, NEW: 2.0, PROPOSED: 3.0}  # of the last layer, which tells the commits apart
NAMES = ["hf:owner/net", "timm:test_resnet.r160_in1k"]


class Hub(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append(self.path)
        if self.server.fault == "silent":
            return self.server.over.wait()
        _, owner, _, _, revision, file = map(unquote, self.path.split("/", 5))
        commit = self.server.refs.get(revision, revision)
        if self.server.fault in ("down", file):
            return self.answer(403, {})
        if commit not in BIAS:
            return self.answer(404, {"X-Error-Code": "RevisionNotFound"})
        if (content := self.server.files[owner, commit].get(file)) is None:
            return self.answer(404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit})
        return self.answer(200, {"ETag": hashlib.sha256(content).hexdigest(), "X-Repo-Commit": commit}, content)

    do_GET = do_HEAD

    def answer(self, status, headers, content=b""):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)

    def log_message(self, *words):
        pass


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    bert = {file.name: file.read_bytes() for file in tiny_bert(tmp_path_factory.mktemp("bert")).iterdir()}
    owners = {
        "owner": (bert, safetensors.torch.load(bert["model.safetensors"]), "classifier.bias"),
        "timm": ({}, timm.create_model("test_resnet").state_dict(), "fc.bias"),
    }
    found = {}
    for owner, (others, state, last) in owners.items():
        for commit, bias in BIAS.items():
            weights = safetensors.torch.save(state | {last: torch.full_like(state[last], bias)})
            found[owner, commit] = others | {"model.safetensors": weights}
    return found


@pytest.fixture
def hub(files, monkeypatch, tmp_path):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.refs = files, {"main": OLD, "refs/pr/3": PROPOSED}
        server.asked, server.fault, server.over = [], None, threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        constants = {"ENDPOINT": address, "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": False}
        constants |= {"HUGGINGFACE_CO_URL_TEMPLATE": address + "/{repo_id}/resolve/{revision}/{filename}"}
        for name, value in constants.items():
            monkeypatch.setattr(f"huggingface_hub.constants.{name}", value)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.over.set()
        server.shutdown()


def loaded(name, revision=None):
    """The commit, once the weights are seen to be that commit's."""
    source, commit = pinned(name, revision)
    if name.startswith("timm:"):
        last = load_hub(source, None, lambda share: None).module.fc
    else:
        task = Heads("text classifier", ("SEQUENCE_CLASSIFICATION",), TOKENIZER)
        last = opened(source, task, lambda share: None).module.classifier
    assert last.bias[0] == BIAS[commit]
    return commit


@pytest.mark.parametrize("name", NAMES)
def test_an_update_is_fetched_and_a_recorded_commit_repeats_without_the_hub(name, hub):
    assert loaded(name) == OLD
    hub.refs["main"] = NEW
    assert loaded(name) == NEW
    hub.asked.clear()
    assert loaded(name, OLD) == loaded(f"{name}@main", OLD) == loaded(f"{name}@{OLD}") == OLD
    assert hub.asked == []


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("fault", ["silent", "down"])
def test_without_the_hub_each_revision_is_its_last_whole_download(name, fault, hub, monkeypatch):
    assert (loaded(name), loaded(f"{name}@refs/pr/3")) == (OLD, PROPOSED)
    hub.refs["main"], hub.fault = NEW, "model.safetensors"
    with pytest.raises(InputError, match="could not be downloaded"):
        loaded(name)
    with monkeypatch.context() as patch:
        patch.setattr("huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT", 0.1)
        hub.fault = fault
        assert (loaded(name), loaded(f"{name}@refs/pr/3")) == (OLD, PROPOSED)
        with pytest.raises(InputError, match="could not be downloaded"):
            loaded(f"{name}@v2")
    hub.fault = None
    assert loaded(name) == NEW
    hub.fault = "down"
    assert loaded(name) == NEW


def test_a_saved_run_repeats_at_its_commit(hub, tmp_path):
    quick = {"explainers": ["occlusion"], "steps": 1, "settings": {"evidence.deletion": False}}
    job = semcont.Experiment(model="hf:owner/net", text="the plot was good", variation="typos", **quick)
    semcont.save(semcont.run(job), tmp_path / "run")
    hub.refs["main"] = NEW
    assert semcont.run(job).request.settings["model.revision"] == NEW
    hub.asked.clear()
    assert semcont.run(semcont.load(tmp_path / "run").request).request.settings["model.revision"] == OLD
    assert hub.asked == []


def test_what_another_program_downloaded_serves_offline(hub):
    from huggingface_hub import hf_hub_download

    hf_hub_download("timm/test_resnet.r160_in1k", "model.safetensors")
    hub.fault = "down"
    assert loaded("timm:test_resnet.r160_in1k") == OLD


@pytest.mark.parametrize("name", NAMES)
def test_a_wrong_revision_is_named(name, hub):
    for revision, words in (("v9", "no revision 'v9'"), ("d" * 40, "no revision 'ddd"), ("../x", "no branch")):
        with pytest.raises(InputError, match=words):
            loaded(name, revision)
    with pytest.raises(InputError, match="Leave one out"):
        loaded(f"{name}@{OLD}", NEW)


def test_what_is_not_on_the_hub_has_no_commit(hub):
    for source in ("shapes", "a/b@c.onnx", "torchvision:resnet18", "timm:legacy_seresnet18", len):
        assert pinned(source, None) == (source, None)
    assert hub.asked == []
    for source, weights in (("torchvision:resnet18@v2", None), ("timm:resnet18@v2", "own.pth")):
        with pytest.raises(InputError, match="Leave out '@v2'"):
            load_hub(source, weights, None)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("https://huggingface.co/Owner/Net/tree/refs%2Fpr%2F3", "hf:Owner/Net@refs/pr/3"),
        ("https://huggingface.co/Owner/Net/blob/refs/pr/3/config.json", "hf:Owner/Net@refs/pr/3"),
        ("https://huggingface.co/Owner/Net/resolve/v1%2Bfp16/model.safetensors", "hf:Owner/Net@v1+fp16"),
        (f"https://huggingface.co/Owner/Net/commit/{OLD}#d2h", f"hf:Owner/Net@{OLD}"),
        ("https://huggingface.co/timm/ResNet18.a1_in1k/tree/V2", "timm:resnet18.a1_in1k@V2"),
        ("Owner/Net@refs/pr/3", "hf:Owner/Net@refs/pr/3"),
    ],
)
def test_an_address_keeps_its_revision(typed, meant):
    assert name_or_path(typed) == name_or_path(meant) == meant
