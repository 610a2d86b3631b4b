"""Series made by generative models, as the paper made its test series."""

from semcont.generative.latent import LatentSettings
from semcont.generative.sega import SegaSettings

SETTINGS = (LatentSettings, SegaSettings)
