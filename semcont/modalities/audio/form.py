"""Sound in the dashboard."""

from typing import Any

from semcont.core.form import Bundled, InputForm, Menu, Panel, Recorded, Upload
from semcont.core.request import Request
from semcont.core.sources import ListSettings
from semcont.modalities.audio.files import AudioSettings, bundled_sounds
from semcont.modalities.audio.sound import SoundForm
from semcont.models.bundled import bundled_models


def _usual_part(request: Request) -> dict[str, Any]:
    """The bundled model hears one second, and few can record just that."""
    return {"audio.seconds": 1.0} if request.model in bundled_models("audio") else {}


_PART = Panel(AudioSettings, title="A part of the sound", usual=_usual_part)
_FORMATS, _NO_SOUND = "WAV, FLAC, MP3, OGG or M4A.", "Upload or record a sound in the sidebar."


class SoundInputs(InputForm):
    title = "Sound"
    one = Menu(
        "Sound",
        [
            *(Bundled(name, value=name) for name in bundled_sounds()),
            Upload("Upload a sound", "Sound file", _FORMATS, _NO_SOUND, panels=[_PART]),
            Recorded("Record a sound", "Microphone", missing=_NO_SOUND, panels=[_PART]),
            Upload(
                "Upload a series",
                "Sound files",
                _FORMATS,
                "Upload the recordings in the sidebar.",
                is_series=True,
                many=True,
                panels=[Panel(ListSettings), _PART],
            ),
        ],
    )
    many = Menu(
        "Sounds",
        [
            Bundled("The bundled words", value=bundled_sounds()),
            Upload(
                "Upload sounds",
                "Sound files",
                _FORMATS,
                "Upload some sounds. A dozen is good.",
                many=True,
                panels=[_PART],
            ),
        ],
    )
    examples = {"A spoken word": {"model": "keywords", "input": "left", "variation": "noise"}}
    usual_form = SoundForm(16000)
    published = "hf:facebook/wav2vec2-base-960h", "openai/whisper-tiny, or that of an audio classifier"
