"""Signals in the dashboard."""

from dataclasses import replace

from semcont.core.form import Bundled, InputForm, Menu, Panel, Upload
from semcont.modalities.signal.heartbeats import HEARTBEATS
from semcont.modalities.signal.settings import SignalSettings

_ABOUT = "24 drawn heartbeats in two leads: normal, with a raised ST segment, or with an inverted T wave."
_ROW = Panel(SignalSettings, ["row"])
_MORE = Panel(SignalSettings, [one for one in SignalSettings.model_fields if one != "row"], "More about the file")
_FILE = Upload(
    "Upload a signal",
    "Signal file",
    "CSV, TSV or Excel, with a signal in each row or a channel in each column; .npy, .ts or EDF; or a WFDB record's "
    ".hea and .dat.",
    "Upload a signal in the sidebar.",
    panels=[_ROW, _MORE],
    companions=(".dat", ".mat"),
)
_FILES = replace(
    _FILE, title="Upload signals", label="Signal files", missing="Upload signals.", many=True, panels=[_MORE]
)


class SignalInputs(InputForm):
    title = "Signals"
    one = Menu("Signal", [Bundled(HEARTBEATS, help=_ABOUT, value=HEARTBEATS, panels=[_ROW]), _FILE])
    many = Menu("Signals", [Bundled("The bundled heartbeats", help=_ABOUT, value=[HEARTBEATS]), _FILES])
    examples = {
        "A heartbeat": {"model": "heart", "input": HEARTBEATS, "variation": "blend", "settings": {"signal.row": 0}},
    }
    first_study = {"variations": ["noise"]}
