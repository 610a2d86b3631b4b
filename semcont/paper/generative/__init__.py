"""Series made by generative models, as the paper made its test series."""

from semcont.paper.generative.latent import LatentSettings
from semcont.paper.generative.sega import SegaSettings

SETTINGS = (LatentSettings, SegaSettings)
