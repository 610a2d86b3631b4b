"""DICOM files of a made-up patient, and video clips."""

import av
import numpy as np
from pydicom import Dataset, uid

from helpers import scene

DETAILS = ("Quillfeather", "Marzipan", "ZX90417", "19610203", "Saltmarsh")


def scan(stored, kind="MONOCHROME2", bits=12, **tags):
    file = Dataset()
    file.PatientName, file.PatientID = "^".join(DETAILS[:2]), DETAILS[2]
    file.PatientBirthDate, file.InstitutionName = DETAILS[3:]
    file.SOPClassUID, file.SeriesInstanceUID = uid.CTImageStorage, "2.25.7"
    file.set_pixel_data(stored, kind, bits)
    file.update(tags)
    return file


def written(file, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    file.save_as(path, enforce_file_format=True)
    return path


def slices(folder, count=7):
    """Brighter as they lie higher, under names and instance numbers that say otherwise."""
    y, x = np.mgrid[:32, :32]
    for height, number in enumerate(np.random.default_rng(1).permutation(count)):
        where = {"ImagePositionPatient": [0, 0, 5 * height - 10], "ImageOrientationPatient": [1, 0, 0, 0, 1, 0]}
        stored = (300 * height + 1500 * (np.hypot(x - 12, y - 16) < 8)).astype(np.uint16)
        written(scan(stored, InstanceNumber=int(number), **where), folder / f"IM{number:04}")
    return folder


def clip(path, count=8, codec="libx264", stamps=None, turn=None, **options):
    """Returns its frames, as PyAV reads them back."""
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec, 25, width=64, height=48, pix_fmt="yuv420p", gop_size=20)
        if turn:
            stream.set_display_rotation(*turn[:1], hflip=turn[1])
        for number in range(count):
            frame = av.VideoFrame.from_ndarray(np.roll(scene(), number, axis=1) // 2 + number // 2, "rgb24")
            frame.pts = stamps[number] if stamps else number
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    with av.open(str(path)) as container:
        return np.array([frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]) / 255
