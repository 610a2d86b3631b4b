"""The Study page in Chromium, against a real server."""

import re

from playwright.sync_api import expect

from semcont.questions.study import saved

from dashboard import button, download, fill, finished, pick, settle, upload, wait_until
from studies import draw_images, finished_files, rows


def cells(page, table):
    lines = page.get_by_role("table", name=table).locator("tbody tr")
    return [line.locator("th, td").all_inner_texts() for line in lines.all()]


def folder_of(page, server):
    return server.home / "studies" / re.search("study=([0-9a-f]+)", page.url)[1]


def open_form(visit, server, **options):
    page = visit(f"{server.url}/study", **options)
    expect(button(page, "Run the study")).to_be_enabled()
    for explainer in ("LIME", "KernelSHAP"):
        page.get_by_role("button", name=explainer, exact=True).click()
        settle(page)
    page.get_by_text("Quick", exact=True).click()
    fill(page, "Steps", 5)
    return page


def start(page):
    button(page, "Run the study").click()
    expect(page).to_have_url(re.compile("study="))


def test_uploads_are_ranked_and_the_worst_opens_in_explore(visit, server, tmp_path):
    images = draw_images(tmp_path / "images", 6)
    (images / "shape0.png").rename(images / "<b>_x_ [a](b).png")
    (images / "broken.png").write_bytes(b"no picture")
    page = open_form(visit, server, viewport={"width": 1280, "height": 800})
    pick(page, "Model", "shapes")
    pick(page, "References", "Upload images")
    upload(page, "Image files", images / "broken.png")
    expect(page.get_by_text("No picture could be read")).to_be_visible()
    expect(button(page, "Run the study")).to_be_disabled()
    upload(page, "Image files", sorted(images.iterdir()))
    expect(page.get_by_text("Rotating 7 images")).to_be_visible()
    expect(page.get_by_text("<b>_x_ [a](b).png circle")).to_be_visible()
    expect(page.get_by_text("'broken.png' will be left out")).to_be_visible()

    page.get_by_text("True classes").click()
    truth = {"name": "truth.csv", "mimeType": "text/csv"}
    upload(page, "Truth file", truth | {"buffer": b"shape1,square\n"})
    expect(page.get_by_text("the class 'square'")).to_be_visible()
    expect(button(page, "Run the study")).to_be_disabled()
    upload(page, "Truth file", truth | {"buffer": b"shape1,triangle\nshape2,circle\n"})
    start(page)
    expect(page.get_by_role("table", name="By case")).to_contain_text("True negative")
    expect(page.get_by_text("1 series could not be run")).to_be_visible()

    lead = {"case": "all", "driver": "theta", "distance": "msd", "correlation": "kendall"}
    ranking = rows(download(page, "This ranking (CSV)", tmp_path))
    assert len(ranking) == 2
    assert [row[2] for row in cells(page, "Ranking")] == [f"{float(row['mean']):.3f}" for row in ranking]
    page.keyboard.press("Escape")

    assert page.get_by_role("table", name="Paired").evaluate("one => one.offsetWidth <= one.parentNode.clientWidth")
    address, by_kendall = page.url, cells(page, "Ranking")
    button(page, "View").click()
    page.get_by_text("Pearson", exact=True).click()
    expect(page).to_have_url(re.compile("correlation=pearson"))
    page.reload()
    expect(page.get_by_text("Pearson correlation of MSD").first).to_be_visible()
    assert cells(page, "Ranking") != by_kendall
    page.goto(address)

    worst = page.locator(".st-key-worst").get_by_role("button").first
    name, score = worst.inner_text().rsplit(": ", 1)
    worst.click()
    expect(page).to_have_url(re.compile("run="))
    finished(page)
    expect(page.get_by_role("heading", name="Rotating")).to_contain_text(name)
    alone = rows(download(page, "Correlations (CSV)", tmp_path), explainer="rise", **dict(list(lead.items())[1:]))
    assert f"{float(alone[0]['value']):.3f}" == score


def test_a_study_survives_a_reload_a_cancel_and_a_restart_and_is_private(visit, server):
    page = open_form(visit, server)
    with server.holding("3 of 12 series done"):
        start(page)
        folder = folder_of(page, server)
        expect(page.get_by_text("3 of 12 series done")).to_be_visible()
        page.reload()
        button(page, "Cancel").click()
        expect(page.get_by_text("The study was cancelled")).to_be_visible()
    before = finished_files(folder)
    assert len(before) == 12 - saved.load(folder).pending == 3

    stranger = visit(f"{server.url}/study")
    expect(button(stranger, "Run the study")).to_be_enabled()
    settle(stranger)
    expect(stranger.get_by_text("Your studies")).to_have_count(0)
    stranger.goto(page.url)
    expect(stranger.get_by_role("table", name="Ranking")).to_be_visible()
    expect(stranger.get_by_role("button", name="Resume")).to_have_count(0)
    stranger.goto(f"{server.url}/study?study=../runs")
    expect(stranger.get_by_text("This link names no study")).to_be_visible()
    stranger.close()

    with server.holding("6 of 12 series done"):
        button(page, "Resume").click()
        expect(page.get_by_text("6 of 12 series done")).to_be_visible()
        address = page.url
        page.goto("about:blank")
        server.kill()
    server.start()
    page.goto(address)
    expect(page.get_by_role("heading", name="Adding glasses to 12 images")).to_be_visible()
    assert before.items() < finished_files(folder).items() and len(finished_files(folder)) == 12

    button(page, "All studies").click()
    button(page, re.compile("^Delete")).click()
    button(page, "Delete for good").click()
    wait_until(lambda: not folder.exists())
