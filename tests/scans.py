"""DICOM files of a made-up patient."""

import numpy as np
from pydicom import Dataset, uid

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
