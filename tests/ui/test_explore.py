"""The dashboard in Chromium, against a real server."""

import csv
import re
import shlex
import zipfile

import numpy as np
import pytest
import tifffile
from PIL import Image
from playwright.sync_api import expect

import semcont
from semcont.cli import main

from dashboard import (
    button,
    download,
    fill,
    finished,
    folder_of,
    in_the_list,
    only_gradcam,
    pick,
    run,
    settle,
    table,
    upload,
)
from helpers import frames, scene, small_cnn, to_onnx
from scans import clip

ALL = ["RISE", "LIME", "KernelSHAP", "Grad-CAM"]


def start_held_run(page, seed, steps):
    page.get_by_text("Class and seed").click()
    fill(page, "Seed", seed)
    fill(page, "Steps", steps)
    run(page)
    expect(page.get_by_alt_text("Grad-CAM, frame 0")).to_be_visible()
    expect(page.get_by_text(re.compile(f"RISE, frame 5 of {steps + 1}, about .* left"))).to_be_visible()


def test_an_uploaded_image_gives_the_table_that_python_gives(page, tmp_path):
    Image.fromarray(scene()).save(tmp_path / "scene.png")
    pick(page, "Image", "Upload an image")
    upload(page, "Image file", tmp_path / "scene.png")
    fill(page, "Steps", 7)
    expect(page.get_by_text("cropped at the centre")).to_be_visible()
    run(page)
    finished(page)

    job = semcont.Experiment(model="shapes", image=tmp_path / "scene.png", variation="rotation", steps=7)
    scores = semcont.score(semcont.run(job))
    measures = [(c, d) for d in ("msd", "wasserstein") for c in ("kendall", "pearson", "spearman")]
    found = [[scores.correlation(name, *measure) for measure in measures] for name in job.explainers]
    expected = [[f"{cell.value:.3f}" if cell.p_value < 0.05 else "\u2013" for cell in row] for row in found]
    assert table(page) == expected
    assert "\u2013" in {cell for row in expected for cell in row}
    best = page.get_by_role("table", name="Correlations").locator("td:nth-child(3).best")
    assert best.inner_text() == max(row[1] for row in expected if row[1][0].isdigit())

    page.reload()
    finished(page)
    expect(page.get_by_text("Using scene.png")).to_be_visible()
    assert table(page) == expected


def test_own_model_labels_and_series_after_a_bad_upload(page, server, tmp_path):
    (tmp_path / "bad.onnx").write_bytes(b"not a model")
    names = ["**bold** :smile:", "<img src=x onerror=alert(1)>", "www.example.com", "$x$ :red[y]"]
    (tmp_path / "names.txt").write_text("\n".join(names))
    for index in (10, 2, 1, 3):
        Image.fromarray(scene() // index).save(tmp_path / f"f{index}.png")
    pick(page, "Image", "Upload a series")
    upload(page, "Frames", sorted(tmp_path.glob("f*.png")))
    page.get_by_text("Quick", exact=True).click()
    pick(page, "Model", "Upload an ONNX model")
    upload(page, "Model file", tmp_path / "bad.onnx")
    expect(page.get_by_role("alert")).to_contain_text("'bad.onnx' is damaged")
    expect(button(page, re.compile("^Run$"))).to_be_disabled()

    upload(page, "Model file", to_onnx(small_cnn(), tmp_path / "good.onnx"))
    expect(page.get_by_text("Using good.onnx", exact=True)).to_be_visible()
    page.get_by_text("Labels and preprocessing", exact=True).first.click()
    upload(page, "Class names", tmp_path / "names.txt")
    expect(page.get_by_text("f1.png, f2.png, f3.png, f10.png")).to_be_visible()
    button(page, "ImageNet").click()
    expect(button(page, "ImageNet")).to_have_attribute("kind", "primary")
    run(page)
    finished(page)
    trace = semcont.load(folder_of(page, server))
    settings = trace.request.settings
    assert (trace.labels, settings["model.scale"], settings["rise.masks"]) == (names, "imagenet", 200)
    assert (np.diff(trace.frames.mean(axis=(1, 2, 3))) < 0).all()
    expect(page.locator(".lead").first).to_contain_text(names[trace.target])

    # The command on the page repeats the run from the zip alone.
    zipfile.ZipFile(download(page, "The whole run", tmp_path)).extractall(tmp_path / "unpacked")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path / "unpacked")
        assert main(shlex.split(page.locator("code").last.inner_text())[1:]) == 0
        patch.chdir(tmp_path)
        assert main(["run", "unpacked/run.json", "--out", "again"]) == 0
    for folder in ("unpacked/out", "again"):
        np.testing.assert_equal(semcont.load(tmp_path / folder).maps, trace.maps)
    assert str(server.home) not in (tmp_path / "unpacked/run.json").read_text()


def test_a_regression_on_bands_and_a_part_of_a_video(page, server, tmp_path):
    bands = (np.dstack(frames(2))[..., :5] * 255).astype(np.uint8)
    tifffile.imwrite(tmp_path / "tile.tif", bands, photometric="minisblack", planarconfig="contig")
    only_gradcam(page)
    pick(page, "Image", "Upload a series")
    clip(tmp_path / "clip.mp4", 100)
    upload(page, "Frames", tmp_path / "clip.mp4")
    page.get_by_text("A part of the series").click()
    fill(page, "Start", 3.6)
    expect(page.get_by_text("10 of its 100 frames are used, from 3.6 to 3.96")).to_be_visible()

    pick(page, "Image", "Upload an image")
    upload(page, "Image file", tmp_path / "tile.tif")
    pick(page, "Model", "Upload an ONNX model")
    upload(page, "Model file", to_onnx(small_cnn(1, channels=5), tmp_path / "yield.onnx", (1, 5, 32, 32)))
    button(page, "A quantity").click()
    expect(page.get_by_text("32x32, 5-band")).to_be_visible()
    # Transition and Glasses would come third and fourth.
    assert (
        in_the_list(page, "Variation", lambda: page.get_by_role("option").nth(2).inner_text(timeout=5000))
        == "Brightness"
    )
    page.keyboard.press("Escape")
    run(page)
    finished(page)
    value = semcont.load(folder_of(page, server)).values[0, 0]
    expect(page.locator(".lead").first).to_contain_text(f"gives the value as {value:.4g}")
    assert not re.search(
        "class|confiden", page.get_by_test_id("stMain").inner_text().partition("The words used")[0], re.IGNORECASE
    )


def test_a_file_name_stays_text_in_a_message(page):
    name = "**a** www.example.com :smile: $x$ :red[y] `z` me@example.com.png"
    pick(page, "Image", "Upload an image")
    upload(page, "Image file", {"name": name, "mimeType": "image/png", "buffer": b"no picture"})
    alert = page.get_by_role("alert")
    expect(alert).to_contain_text("not an image")
    assert alert.locator("a, strong, code, .katex").count() == 0
    assert "www.example.com _smile_ $x$" in alert.inner_text().replace("\u2060", "")


def test_scrubbing_needs_no_server_and_a_link_restores_the_view(page, visit):
    only_gradcam(page)
    pick(page, "Image", "circle")
    pick(page, "Variation", "Transition (circle to triangle)")
    run(page)
    finished(page)
    button(page, "View").click()
    page.get_by_role("radiogroup", name="Distance").get_by_text("Wasserstein", exact=True).click()
    before = table(page)
    fill(page, "Window", 0.5)
    page.keyboard.press("Escape")
    assert table(page) != before
    page.get_by_role("tab", name="Frame by frame").click()
    page.get_by_role("slider", name="Frame").fill("3")
    settle(page)

    def shown(page):
        return page.get_by_role("img", name="Grad-CAM, this frame").evaluate("canvas => canvas.toDataURL()")

    other = visit(page.url)
    expect(other.locator(".scrubber output")).to_have_text("\u03b8 = 0.15, the model sees circle")
    expect(other.locator(".js-plotly-plot")).to_contain_text("Wasserstein from first map")
    assert (shown(other), table(other)) == (shown(page), table(page))

    page.context.set_offline(True)
    cursor = page.locator(".semcont-cursor").bounding_box()["x"]
    page.get_by_title("From here the model sees triangle").click()
    expect(page.locator(".scrubber output")).to_contain_text("sees triangle")
    assert shown(page) != shown(other) and page.locator(".semcont-cursor").bounding_box()["x"] > cursor + 100
    button(page, "Play").click()
    expect(page.locator(".scrubber output")).to_contain_text("sees circle")


def test_a_verdict_leads_to_its_evidence_and_to_the_jump(page, server):
    trace = semcont.load(folder_of(page, server))
    verdicts = semcont.score(trace).verdicts
    cards = page.get_by_role("list", name="Verdicts")
    expect(page.get_by_text(semcont.score(trace).answer.sentence)).to_be_in_viewport(ratio=1)
    expect(cards).to_be_visible()
    assert cards.locator(".verdict").all_inner_texts()[::2] == [verdict.label for verdict in verdicts.values()]

    unaligned = page.get_by_alt_text("Frame 10", exact=True).get_attribute("src")
    button(page, "View").click()
    page.get_by_text("Align with the reference").click()
    page.keyboard.press("Escape")
    expect(page.get_by_alt_text("Frame 10", exact=True)).not_to_have_attribute("src", unaligned)

    page.get_by_role("tab", name="Evidence").click()
    evidence = page.get_by_role("table", name="Evidence")
    expect(evidence).to_contain_text(f"{verdicts['rise'].over_noise:.1f}\u00d7")
    expect(evidence.get_by_role("columnheader")).to_contain_text([*ALL, "Edges", "Random"])
    jump = next(verdict.jumps[0] for verdict in verdicts.values() if verdict.jumps)
    expect(page.get_by_alt_text("witness map 2").first).to_be_visible()
    evidence.get_by_role("button", name=f"{jump['thetas'][1]:.4g}").first.click()
    expect(page.get_by_role("slider", name="Frame")).to_have_value(str(jump["frame"]))


def test_a_series_is_scored_with_its_own_maps_and_a_further_explainer(page, tmp_path):
    np.savez(tmp_path / "series.npz", frames=[np.roll(scene(), step, 1) for step in range(8)])
    np.save(tmp_path / "mine.npy", np.random.default_rng(0).random((8, 48, 64)))
    pick(page, "Image", "Upload a series")
    upload(page, "Frames", tmp_path / "series.npz")
    upload(page, "Your own maps", tmp_path / "mine.npy")
    page.get_by_text("More explainers").click()
    expect(page.get_by_text("segment after the one that earned it")).to_be_visible()
    button(page, "Occlusion").click()
    settle(page)
    only_gradcam(page)
    run(page)
    finished(page)
    cards = page.get_by_role("list", name="Verdicts").get_by_role("listitem")
    expect(cards).to_contain_text(["Grad-CAM", "Occlusion", "mine not continuous"])


def test_a_run_survives_a_reload_and_a_page_change_and_can_be_cancelled(page, server):
    with server.holding("RISE, frame 5 of 31"):
        start_held_run(page, 11, 30)
        page.reload()
        expect(button(page, "Cancel")).to_be_visible()
        page.get_by_role("link", name="Runs").click()
        expect(page.get_by_text("It is not finished")).to_be_visible()
        page.get_by_role("link", name="Explore").click()
        expect(page.get_by_role("spinbutton", name="Steps")).to_have_value("30")
        button(page, "Cancel").click()
        expect(page.get_by_text("The run was cancelled")).to_be_visible()
        assert list(semcont.load(folder_of(page, server)).maps) == ["gradcam"]
        before = server.cached()
        server.hold("RISE, frame 25 of 31")
        button(page, "Resume").click()
        expect(page.get_by_text("RISE, frame 25 of 31")).to_be_visible()
        assert before.items() < server.cached().items()
        button(page, "Cancel").click()
        finished(page)


def test_a_killed_server_loses_no_frame_and_deep_links_work_cold(page, server, visit):
    with server.holding("RISE, frame 5 of 11"):
        start_held_run(page, 12, 10)
        url, folder = page.url, folder_of(page, server)
        server.kill()
    page.close()
    before = server.cached()
    assert not (folder / "run.json").exists()
    server.start()
    page = visit(f"{server.url}/learn")
    expect(page.get_by_text("What a good verdict does not show")).to_be_visible()
    page.goto(url)
    finished(page)
    assert before.items() <= server.cached().items()
    job = semcont.Experiment(
        model="shapes", image="triangle", variation="rotation", steps=10, seed=12, explainers=["rise"]
    )
    np.testing.assert_allclose(semcont.load(folder).maps["rise"], semcont.run(job).maps["rise"], rtol=1e-9)


def test_each_download(page, server, visit, tmp_path):
    trace, cells = semcont.load(folder_of(page, server)), table(page)
    assert Image.open(download(page, "Slide (PNG)", tmp_path)).size == (1920, 1080)
    assert download(page, "Slide (PDF)", tmp_path).read_bytes().startswith(b"%PDF")
    assert Image.open(download(page, "Animation (GIF)", tmp_path)).n_frames == 21
    rows = csv.reader(download(page, "Correlations (CSV)", tmp_path).read_text().splitlines())
    assert next(f"{float(r[4]):.3f}" for r in rows if r[:4] == ["gradcam", "theta", "msd", "kendall"]) == cells[3][0]
    assert re.search(rf"Kendall & MSD & .*{cells[3][0]}", download(page, "Table (LaTeX)", tmp_path).read_text())
    np.testing.assert_array_equal(np.load(download(page, "Raw maps", tmp_path))["map_lime"], trace.maps["lime"])

    report = visit(download(page, "Report (HTML)", tmp_path).as_uri(), offline=True)
    expect(report.locator(".js-plotly-plot").first).to_contain_text("Grad-CAM")
    expect(report.get_by_role("img", name="RISE, this frame")).to_be_visible()
    assert table(report)[: len(cells)] == cells

    other = visit(f"{server.url}/runs")
    upload(other, "Open a downloaded run", download(page, "The whole run", tmp_path))
    finished(other)
    assert table(other) == cells
    expect(other.get_by_text("This run was opened from a file")).to_be_visible()
    expect(other.get_by_role("combobox", name="Model")).to_have_count(0)
