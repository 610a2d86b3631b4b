"""The form keeps her work, ties each value to what it belongs to, and warns before a run."""

import re

import numpy as np
from PIL import Image
from playwright.sync_api import expect

import semcont
from semcont.core.paths import ASSETS

from dashboard import button, example, fill, finished, folder_of, only_gradcam, pick, run, settle, upload
from helpers import scene

RUN = re.compile("^Run$")


def file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def type_in(page, label, words):
    page.get_by_role("textbox", name=label, exact=True).fill(words)
    page.keyboard.press("Enter")
    settle(page)


def test_a_view_stays_with_its_run(page):
    button(page, "View").click()
    fill(page, "Window", 0)
    expect(page.get_by_text("A Window of 0")).to_be_visible()
    fill(page, "Window", 0.45)
    page.get_by_role("radiogroup", name="Normalisation").get_by_text("raw").click()
    page.keyboard.press("Escape")
    expect(page.get_by_role("status").or_(page.get_by_role("alert")).filter(has_text="compared raw")).to_contain_text(
        "more than 0.45"
    )
    only_gradcam(page)
    run(page)
    finished(page)
    expect(page.get_by_text("Use Grad-CAM")).to_be_visible()
    expect(page.get_by_text("compared raw")).to_have_count(0)
    assert not re.search("window|normalisation", page.url)


def test_labels_stay_with_their_model_and_eyes_with_their_portrait(page):
    page.get_by_text("Labels and preprocessing", exact=True).first.click()
    upload(page, "Class names", file("names.txt", b"healthy\nsick\n"))
    expect(page.get_by_text(re.compile("sick 9")).first).to_be_visible()
    pick(page, "Model", "glasses")
    expect(page.get_by_text(re.compile("no glasses .*%")).first).to_be_visible()
    expect(page.get_by_text(re.compile("healthy|names.txt"))).to_have_count(0)

    pick(page, "Image", "portrait")
    pick(page, "Variation", "Sunglasses")
    page.get_by_text("More about the glasses", exact=True).first.click()
    type_in(page, "Eyes", "0.3, 0.4, 0.6, 0.4")
    pick(page, "Image", "Upload an image")
    upload(page, "Image file", ASSETS / "astronaut.jpg")
    expect(page.get_by_text("Glasses need to know where the eyes are")).to_be_visible()
    pick(page, "Model", "shapes")
    expect(page.get_by_text("Using names.txt")).to_be_visible()


def test_frames_are_named_added_moved_and_kept(page, server, tmp_path):
    for number in range(1, 6):
        Image.fromarray(scene() // number).save(tmp_path / f"f{number}.png")
    first, second, third, *others = sorted(tmp_path.glob("f*.png"))
    captions = page.locator(".gallery").last.locator("figcaption")
    only_gradcam(page)
    pick(page, "Image", "Upload a series")
    upload(page, "Frames", [file("same.png", b"a"), file("same.png", b"b")])
    expect(page.get_by_text("got a number: same (2).png")).to_be_visible()
    button(page, "Remove all").click()
    pick(page, "Image", "cat")
    expect(button(page, RUN)).to_be_enabled()
    expect(page.get_by_text("got a number")).to_have_count(0)

    pick(page, "Image", "Upload a series")
    upload(page, "Frames", others)
    type_in(page, "Thetas", "7, 9")
    expect(captions).to_contain_text(["7 f4.png", "9 f5.png"])
    button(page, "Remove all").click()
    settle(page)
    upload(page, "Frames", [third, first])
    upload(page, "Frames", second)
    expect(captions).to_contain_text(["0 f1.png", "1 f2.png", "2 f3.png"])
    expect(page.get_by_text("A verdict needs 5 steps, and this has 2")).to_be_visible()
    page.get_by_text("Move or remove a file").click()
    button(page, "Later").click()
    expect(captions).to_contain_text(["f2.png", "f1.png", "f3.png"])
    settle(page)
    page.reload()
    expect(captions).to_contain_text(["f2.png", "f1.png", "f3.png"])
    run(page)
    finished(page)
    assert np.argsort(-semcont.load(folder_of(page, server)).frames.mean(axis=(1, 2, 3))).tolist() == [1, 0, 2]

    example(page, "Rotate", "Rotating the triangle")
    finished(page)
    pick(page, "Image", "Upload a series")
    expect(page.get_by_text("Using f1.png and 2 more")).to_be_visible()


def test_it_warns_of_no_explainer_and_shows_a_run_that_goes_on(page, server):
    only_gradcam(page)
    button(page, "Grad-CAM").click()
    expect(page.get_by_text("Choose at least one explainer")).to_be_visible()
    expect(button(page, RUN)).to_be_disabled()
    button(page, "Grad-CAM").click()
    expect(page.get_by_text(re.compile(r"It will take about \d+ s"))).to_be_visible()
    with server.holding("Grad-CAM, frame 3 of 21"):
        run(page)
        expect(page.get_by_text("Grad-CAM, frame 3 of 21")).to_be_visible()
        fill(page, "Steps", 9)
        expect(page.get_by_text("The run that you started goes on")).to_be_visible()
        button(page, "Cancel").click()
        expect(page.get_by_text("The run that you started goes on")).to_have_count(0)
    expect(page.get_by_role("spinbutton", name="Steps")).to_have_value("9")
    page.get_by_role("link", name="Runs").click()
    expect(page.get_by_text("Cancelled. Open it to resume.")).to_be_visible()


def test_a_run_made_from_a_link_goes_with_its_pictures(page, visit):
    only_gradcam(page)
    pick(page, "Image", "Upload an image")
    upload(page, "Image file", ASSETS / "cat.jpg")
    run(page)
    finished(page)
    other = visit(page.url)
    finished(other)
    fill(other, "Steps", 6)
    run(other)
    finished(other)

    page.get_by_role("link", name="Runs").click()
    upload(page, "Open a downloaded run", file("bad.zip", b"no zip"))
    expect(page.get_by_text("'bad.zip' cannot be opened")).to_be_visible()
    button(page, "Remove all my data").click()
    button(page, "for good").click()
    expect(page.get_by_text("Every run that you start")).to_be_visible()

    other.reload()
    expect(other.get_by_text("someone who has since removed all their data")).to_be_visible()
