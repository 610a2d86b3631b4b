"""The Study page."""

import numpy as np

from semcont.questions.study import saved

from held_server import hold, holding
from helpers import scene
from studies import draw_images, finished_files, rows
from visitor import Visitor, file


def test_uploads_are_ranked_and_the_worst_opens_in_explore(tmp_path):
    images = draw_images(tmp_path / "images", 6)
    (images / "shape0.png").rename(images / "<b>_x_ [a](b).png")
    visitor = Visitor("pages/study.py").set("Model", "shapes").set("References", "Upload images")
    visitor.set("Explainers", ["rise", "gradcam"]).set("Steps", 5).set("Masks", 40).set("Bisection", False)
    assert "No picture could be read" in visitor.upload("Image files", file("broken.png", b"no picture")).text
    assert not visitor.can("Run the study")
    text = visitor.upload("Image files", *images.iterdir()).text
    assert "Rotating 7 pictures" in text and "_x_ [a](b).png circle" in text and "'broken.png' will be left out" in text

    assert "the class 'square'" in visitor.upload("Truth file", file("truth.csv", b"shape1,square\n")).text
    assert not visitor.can("Run the study")
    visitor.upload("Truth file", file("truth.csv", b"shape1,triangle\nshape2,circle\n")).press("Run the study").finish()
    assert "True negative" in str(visitor.table("By case")) and "1 series could not be run" in visitor.labels

    ranking, by_kendall = rows(visitor.download("Table (CSV)", tmp_path)), visitor.table("Ranking")
    assert len(ranking) == 2 and sorted(row[2] for row in by_kendall) == sorted(row["Correlation"] for row in ranking)
    shown = {row[1]: (row[0], row[3]) for row in by_kendall}
    assert shown == {row["Explainer"]: (row["Rank"], f"{row['From']} to {row['To']}") for row in ranking}
    address = visitor.address
    assert visitor.set("Correlation", "pearson").address["correlation"] == "pearson"
    assert "Pearson correlation of MSD" in visitor.reload().text and visitor.table("Ranking") != by_kendall

    worst = next(label for label in visitor.open("pages/study.py", **address).labels if ".png: " in label)
    name, score = worst.rsplit(": ", 1)
    assert f"Rotating {name}" in visitor.press(worst).finish().text
    lead = {"explainer": "rise", "driver": "theta", "distance": "msd", "correlation": "kendall"}
    assert f"{float(rows(visitor.download('Correlations (CSV)', tmp_path), **lead)[0]['value']):.3f}" == score


def test_a_study_survives_a_reload_and_a_cancel_and_is_private(tmp_path):
    visitor = Visitor("pages/study.py").with_shapes(tmp_path).only_gradcam().without_evidence()
    with holding("2 of 6 series done"):
        assert "Rotating 6 pictures" in visitor.press("Run the study").reach("2 of 6 series done").text
        assert "The study was cancelled" in visitor.reload().press("Cancel").finish().text
        before = finished_files(folder := visitor.folder("study"))
        assert len(before) == 6 - saved.load(folder).pending == 2

        stranger = Visitor("pages/study.py")
        assert stranger.can("Run the study") and "Nothing yet" in stranger.go_to("pages/runs.py").text
        assert stranger.open("pages/study.py", **visitor.address).table("Ranking") and "Resume" not in stranger.labels
        assert "This link names no study" in stranger.open("pages/study.py", study="../runs").text

        hold("4 of 6 series done")
        visitor.press("Resume").reach("4 of 6 series done")
    assert visitor.finish().table("Ranking") and "cancelled" not in visitor.text
    assert before.items() < finished_files(folder).items() and len(finished_files(folder)) == 6

    visitor.go_to("pages/runs.py").press("Delete for good")
    assert not folder.exists()


def test_drawn_faces_bundled_images_or_ready_made_series(tmp_path):
    visitor = Visitor("pages/study.py")
    assert "Adding glasses to 12 drawn faces" in visitor.text and "More about the glasses" not in visitor.labels
    visitor.only_gradcam(1).without_evidence().set("Faces", 6).press("Run the study").finish()
    assert "Adding glasses to 6 pictures" in visitor.text and "True" in str(visitor.table("By case"))

    visitor.press("New study").set("Model", "shapes").set("References", "Bundled images")
    assert "Rotating 2 pictures" in visitor.set("Images", ["circle", "cat"]).text
    assert visitor.reload().field("Images").value == ["circle", "cat"]
    for name in ("a", "b"):
        np.savez(tmp_path / f"{name}.npz", frames=[np.roll(scene(), step, 1) for step in range(3)])
    assert "Give the series" in visitor.set("References", "Upload series").text
    assert "Following 2 ready-made series" in visitor.upload("Series", *tmp_path.glob("*.npz")).text
    assert visitor.can("Run the study")
