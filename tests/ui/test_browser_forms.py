"""What only Chromium and a real server can show of a form: uploads, clicks, the microphone, polling and a restart."""

import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import semcont
from semcont.modalities.image.drawn import faces
from semcont.modalities.image.drawn.looks import Looks

from dashboard import button, finished, folder_of, run, settle, upload
from held_server import holding
from studies import draw_images, finished_files
from visitor import Visitor


def take_over(visitor, visit, server, **options):
    """Her page, with the form as she left it."""
    page = visitor.page.removeprefix("pages/").removesuffix(".py").replace("app", "")
    return visit(f"{server.url}/{page}?{'&'.join(map('='.join, visitor.address.items()))}", visitor.name, **options)


def test_a_folder_that_is_dropped_on_an_answer_keeps_its_subfolders(server, visit, tmp_path):
    for name in ("glasses", "no glasses"):
        draw_images(tmp_path / "mine" / name, 1)
    finished(page := visit(f"{server.url}/choose?answer=example"))
    box, browser = (
        page.get_by_test_id("stFileUploaderDropzone").first.bounding_box(),
        page.context.new_cdp_session(page),
    )
    dragged = {"items": [], "files": [str(tmp_path / "mine")], "dragOperationsMask": 1}
    for move in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": move, "x": box["x"] + 9, "y": box["y"] + 9, "data": dragged})
    expect(page.get_by_text("the model is wrong on 1 of 2").first).to_be_visible()
    button(page, "Open mine/no glasses/shape0.png").click()
    expect(page.get_by_role("img", name="Grad-CAM on mine/no glasses/shape0.png")).to_have_count(1)
    expect(button(page, "Raw map")).to_be_visible()


def test_an_upload_stays_text_outlasts_a_reload_and_gets_glasses_where_it_is_clicked(server, visitor, visit, tmp_path):
    visitor.only_gradcam(2).without_evidence().set("Model", "glasses").set("Variation", "Glasses").set(
        "Image", "Upload an image"
    )
    page = take_over(visitor, visit, server)
    name = "**a** www.example.com :smile: $x$ :red[y] `z` me@example.com.png"
    upload(page, "Image file", {"name": name, "mimeType": "image/png", "buffer": b"no picture"})
    alert = page.get_by_role("alert")
    expect(alert).to_contain_text("not an image")
    assert alert.locator("a, strong, code, .katex").count() == 0
    assert "www.example.com _smile_ $x$" in alert.inner_text().replace("\u2060", "")

    looks, (height, width) = Looks.of(20), (200, 300)
    Image.fromarray((faces.draw(looks, (height, width)) * 255).astype(np.uint8)).save(tmp_path / "me.png")
    shares = [(eye.real / width, eye.imag / height) for eye in faces.eyes(looks, (height, width))]
    upload(page, "Image file", tmp_path / "me.png")
    expect(page.get_by_role("alert").get_by_text("where the eyes are")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Using me.png")).to_be_visible()
    expect(button(page, re.compile("^Run$"))).to_be_disabled()

    def click(x, y):
        portrait = page.get_by_alt_text("The portrait")
        box = portrait.bounding_box()
        portrait.click(position={"x": x * box["width"], "y": y * box["height"]})

    click(0.02, 0.5)
    click(0.1, 0.5)
    expect(page.get_by_role("alert").get_by_text("cropped away")).to_be_visible()
    settle(page)
    for share in (shares[1], shares[1], shares[0]):  # a double click counts once, and either eye may be first
        click(*share)
    expect(page.get_by_text("What the model will see")).to_be_visible()
    expect(page.get_by_alt_text("How the glasses will sit")).to_be_visible()
    settle(page)
    run(page)
    finished(page)
    trace = semcont.load(folder_of(page, server))
    assert trace.request.settings["glasses.eyes"] == pytest.approx([*shares[1], *shares[0]], abs=0.006)
    assert trace.probabilities[0, 1] < 0.5 < trace.probabilities[-1, 1]


def test_a_tile_is_picked_by_keys_and_its_subject_is_marked_by_touch(server, visitor, visit):
    visitor.field("Variation").set_value("Remove")
    page = take_over(visitor.only_gradcam(1), visit, server, has_touch=True)
    page.get_by_role("radio", name="Remove").press("ArrowRight")
    expect(page.get_by_text("Moving the subject of the triangle")).to_be_visible()
    expect(page.get_by_role("radio", name="Move", exact=True)).to_be_focused()
    picture, browser = page.get_by_alt_text("with its subject outlined"), page.context.new_cdp_session(page)
    box = picture.bounding_box()
    for move, share in (("touchStart", 0.9), ("touchMove", 0.5), ("touchMove", 0.1), ("touchEnd", 0.1)):
        finger = {"x": box["x"] + share * box["width"], "y": box["y"] + share * box["height"]}
        browser.send("Input.dispatchTouchEvent", {"type": move, "touchPoints": [finger]})
        page.wait_for_timeout(150)  # a finger that lifts at speed flings, and the next tap only ends that
    page.get_by_role("radio", name="Click to add").tap()
    expect(page.get_by_role("radio", name="Click to add")).to_be_checked()
    picture.tap(position={"x": box["width"] / 2, "y": box["height"] / 4})
    page.get_by_test_id("stSidebar").get_by_text("More about the subject").click()
    for label, shares in (("Points on it", [0.5, 0.25]), ("Box", [0.1, 0.1, 0.9, 0.9])):
        expect(field := page.get_by_role("textbox", name=label)).not_to_have_value("")
        assert list(map(float, field.input_value().split(","))) == pytest.approx(shares, abs=0.006)


def test_a_recording_is_explained_and_can_be_heard_and_a_text_is_scrubbed(server, visitor, visit):
    visitor.set("Input", "audio").set("Explainers", ["occlusion"]).set("Steps", 2).without_evidence()
    page = take_over(visitor, visit, server, permissions=["microphone"])
    page.get_by_role("combobox", name="Sound").fill("Record")
    page.get_by_role("option", name="Record a sound").click()
    page.get_by_role("button", name="Record", exact=True).click()
    expect(page.get_by_test_id("stAudioInputWaveformTimeCode")).to_have_text(re.compile("00:0[2-9]"))
    button(page, "Stop recording").click()
    expect(page.get_by_text("Each picture is a spectrogram: time runs from 0 to 1 s")).to_be_visible()
    run(page)
    finished(page)
    assert semcont.load(folder_of(page, server)).maps["occlusion"].shape == (3, 48, 62)

    page.get_by_role("tab", name="Frame by frame").click()
    player, heard = page.locator(".scrubber audio"), []
    for name in ("Listen to this frame", "Listen to what Occlusion marks"):
        button(page, name).click()
        page.wait_for_function("document.querySelector('.scrubber audio').currentTime > 0")
        assert player.evaluate("one => one.duration") == pytest.approx(1, abs=0.15)
        heard.append(player.get_attribute("src"))
    assert heard[0] != heard[1]
    expect(page.locator(".scrubber .stage").first).to_contain_text("4 kHz")

    button(page, "Typos").click()
    expect(page.get_by_role("group", name="RISE, this frame")).to_be_visible()
    page.get_by_role("slider", name="Frame").fill("8")
    last = str(semcont.load(folder_of(page, server)).texts[-1])
    expect(page.get_by_role("group", name="RISE, this frame")).to_have_text(last)


def test_a_killed_server_loses_no_frame_and_no_series_and_deep_links_work_cold(server, visitor, visit, tmp_path):
    visitor.set("Explainers", ["rise"]).set("Steps", 10).set("Budget", "Quick").set("Seed", 12).without_evidence()
    student = Visitor("pages/study.py").with_shapes(tmp_path).set("Steps", 5)
    student.set("Explainers", ["rise", "gradcam"]).set("Masks", 40).without_evidence()
    with holding("RISE, frame 5 of 11\n3 of 6 series done"):
        page = take_over(visitor, visit, server, viewport={"width": 1280, "height": 800})
        run(page)
        expect(page.get_by_text("RISE, frame 5 of 11")).to_be_visible()
        link, folder = page.url, folder_of(page, server)
        page.context.add_cookies([{**page.context.cookies()[0], "value": student.name}])
        page.goto(f"{server.url}/study")
        button(page, "Run the study").click()
        expect(page.get_by_text("3 of 6 series done")).to_be_visible()
        study_link = page.url
        page.goto("about:blank")
        server.kill()
    study = server.home / "studies" / study_link.rpartition("=")[2]
    maps, series = server.cached(), finished_files(study)
    assert not (folder / "run.json").exists() and len(series) == 3
    server.start()

    page.goto(study_link)
    expect(page.get_by_role("table", name="Ranking")).to_be_visible()
    assert series.items() < finished_files(study).items() and len(finished_files(study)) == 6
    assert page.get_by_role("table", name="Paired").evaluate("one => one.offsetWidth <= one.parentNode.clientWidth")
    page.goto(link)
    finished(page)
    assert maps.items() <= server.cached().items()
    trace = semcont.load(folder)
    job = semcont.Experiment(
        model="shapes",
        image="triangle",
        variation="rotation",
        steps=10,
        seed=12,
        explainers="rise",
        settings={"rise.masks": 200, "evidence.bisection": False, "evidence.deletion": False},
    )
    np.testing.assert_allclose(trace.maps["rise"], semcont.run(job, cache=False).maps["rise"], rtol=1e-9)
