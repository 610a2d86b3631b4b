"""The modalities that come with semcont."""

from semcont.modalities.audio.modality import SOUND
from semcont.modalities.image.modality import PICTURES
from semcont.modalities.signal.modality import SIGNAL
from semcont.modalities.table.modality import TABLE
from semcont.modalities.text.modality import TEXT

MODALITIES = (PICTURES, TEXT, SOUND, SIGNAL, TABLE)
