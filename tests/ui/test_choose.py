"""The Choose page in Chromium, against a real server."""

import json
import re

from playwright.sync_api import expect

from semcont.core.paths import MODELS

from dashboard import button, download, finished, settle, upload
from studies import draw_images


def test_uploads_get_an_answer_that_survives_a_reload_and_opens_in_explore(visit, server, tmp_path):
    images = draw_images(tmp_path / "images", 6)
    (images / "*broken* <b>.png").write_bytes(b"no picture")
    page = visit(f"{server.url}/choose")
    expect(page.locator(".st-key-nav").get_by_role("link").first).to_have_text("Choose")
    expect(button(page, "Choose an explainer")).to_be_disabled()
    upload(page, "Model file", MODELS / "shapes.onnx")
    upload(page, "Picture files", sorted(images.iterdir()))
    button(page, "0 to 1").click()
    expect(page.get_by_text("'_broken_ <b>.png' will be left out")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Using shapes.onnx")).to_be_visible()
    page.get_by_text("Explainers and time").click()
    for name in ("RISE", "KernelSHAP", "Grad-CAM"):
        settle(page)
        page.get_by_role("button", name=name, exact=True).click()
    page.get_by_text("20 min").click()  # it ends long before, when nothing is left to learn
    settle(page)

    with server.holding("LIME, series 2"):
        button(page, "Choose an explainer").click()
        expect(page).to_have_url(re.compile("answer="))
        expect(page.get_by_text("LIME, series 2")).to_be_visible()
        page.reload()
        expect(page.get_by_text("No answer yet")).to_be_visible()
        button(page, "Cancel").click()
        expect(page.get_by_text("More time may change the choice")).to_be_visible()
    button(page, "Give it more time").click()
    expect(page.get_by_text("More time is unlikely to change the choice")).to_be_visible()
    expect(page.get_by_text("Use LIME with 192 samples and a fixed grid")).to_be_visible()
    finished(page)
    text = download(page, "Answer (JSON)", tmp_path).read_text()
    assert json.loads(text)["use"] == "lime" and str(server.home) not in text

    stranger = visit(page.url)
    expect(stranger.get_by_alt_text("LIME, witness map 2")).to_be_visible()
    button(stranger, "Open LIME in Explore").click()
    expect(stranger).to_have_url(re.compile("run="))
    expect(
        stranger.get_by_text(re.compile("jumps by .* of its whole change")).filter(visible=True).first
    ).to_be_visible()

    page.keyboard.press("Escape")
    button(page, "New question").click()
    expect(page.get_by_text("shapes.onnx on 7 pictures")).to_be_visible()


def test_the_finished_example_fits_a_phone(visit, server):
    page = visit(f"{server.url}/choose", viewport={"width": 420, "height": 900}, color_scheme="dark")
    button(page, "See a finished example").click()
    expect(page.get_by_text("Use Grad-CAM.")).to_be_visible()
    expect(page.get_by_role("table", name="Explainers").locator("tbody tr")).to_have_count(4)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
