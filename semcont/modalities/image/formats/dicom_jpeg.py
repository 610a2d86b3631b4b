"""A pydicom plug-in that decodes JPEG with imagecodecs. pydicom's usual one, pylibjpeg-libjpeg, is under the GPL."""

from typing import Any

import imagecodecs
from pydicom import pixels, uid
from pydicom.pixels.decoders.base import DecodeRunner

NAME = "imagecodecs"
_JPEG_LS = (uid.JPEGLSLossless, uid.JPEGLSNearLossless)
SYNTAXES = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit, uid.JPEGLossless, uid.JPEGLosslessSV1, *_JPEG_LS)


def is_available(syntax: str) -> bool:
    """pydicom asks this of every plug-in."""
    return syntax in SYNTAXES


def decode_frame(data: bytes, runner: DecodeRunner) -> bytes:
    # A stream that claims more pixels than the DICOM tags, whose size was checked, does not fit and is refused.
    room: Any = bytearray(2 * runner.rows * runner.columns * runner.samples_per_pixel)
    if runner.transfer_syntax in _JPEG_LS:
        values = imagecodecs.jpegls_decode(data, out=room)
    else:
        # The same space in and out leaves the colours as stored. pydicom converts them as the DICOM tags say.
        space = "RGB" if runner.samples_per_pixel == 3 else None
        values = imagecodecs.jpeg8_decode(data, colorspace=space, outcolorspace=space, out=room)
    runner.set_option("bits_allocated", 8 * values.itemsize)
    runner.set_option("planar_configuration", 0)
    return values.tobytes()


for _syntax in SYNTAXES:
    pixels.get_decoder(_syntax).add_plugin(NAME, (__name__, "decode_frame"))
