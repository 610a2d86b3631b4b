"""The Paper page in Chromium, against a real server."""

import re

from playwright.sync_api import expect

from semcont.core.paths import ASSETS
from semcont.paper import figures

from dashboard import button, cut_short, settle


def test_the_shapes_show_the_published_values_beside_ours(visit, server):
    page = visit(f"{server.url}/paper", viewport={"width": 768, "height": 1024}, color_scheme="dark")
    expect(page.get_by_text("Precomputed")).to_be_visible()
    expect(page.get_by_text("semcont reproduce shapes --out out")).to_be_visible()
    page.get_by_text("Figure 7: Circle to triangle").click()
    expect(page).to_have_url(re.compile("figure=transition"))
    page.reload()
    row = page.get_by_role("table", name="Figure 7").locator("tbody tr").nth(1)
    expect(row).to_contain_text("MSD")
    ours = [figure.values["gradcam"][1].value for figure in figures.load(ASSETS / "paper/shapes")[0][-2:]]
    marked = [("\u2260 " if abs(value - 0.586) > 0.1 else "") + f"{value:.3f}" for value in ours]
    assert row.locator("td").all_inner_texts()[-3:] == ["0.586", *marked]
    expect(page.get_by_alt_text("Grad-CAM, frame 99")).to_have_count(2)
    expect(page.locator(".js-plotly-plot")).to_have_count(2)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_the_faces_show_each_case_and_open_in_explore(visit, server):
    page = visit(f"{server.url}/paper?experiment=Faces")
    expect(page.get_by_text("The paper ranks Grad-CAM, KernelSHAP, RISE, LIME")).to_be_visible()
    expect(page.get_by_text(re.compile("We find, against the paper: .*RISE above KernelSHAP"))).to_be_visible()
    for figure in figures.load(ASSETS / "paper/faces")[0]:
        page.get_by_text(f"Figure {figure.published.figure}:").click()
        expect(page.get_by_role("table", name=f"Figure {figure.published.figure}")).to_be_visible()
        expect(
            page.get_by_role("heading", name=f"Adding glasses to {figure.request.input.replace(':', ' ')} in")
        ).to_be_visible()
    settle(page)
    button(page, "Run it in Explore").click()
    expect(page).to_have_url(re.compile("run="))
    expect(page.get_by_alt_text("Grad-CAM, frame 20")).to_be_visible()
    expect(
        page.get_by_role("heading", name=f"Adding glasses to {figure.request.input.replace(':', ' ')} in")
    ).to_be_visible()
    expect(page.get_by_role("table", name=f"Figure {figure.published.figure}")).to_contain_text("Paper")
    cut_short(page)
