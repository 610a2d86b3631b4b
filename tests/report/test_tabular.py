"""The one table, in each of its forms."""

from semcont.report.tabular import DASH, Cell, Table, headings

TYPED = '<b a="1">&'


def test_whatever_a_table_is_given_stays_text():
    cell = Cell(TYPED, TYPED, small=[TYPED], hint=TYPED, colour=TYPED)
    html = Table(TYPED, [TYPED], [cell], [[cell, Cell(rich=TYPED)]], [TYPED], [cell]).html()
    assert "<b " not in html and 'a="1"' not in html
    assert "<td>&lt;b a=&#34;1&#34;&gt;&amp;</td>" in html


def test_rows_of_one_block_share_their_first_cell_only_in_html():
    rows = [[Cell("Kendall"), Cell(distance), Cell("1")] for distance in ("MSD", "SSIM")]
    table = Table("Scores", ("", ""), headings("RISE"), rows, block=2)
    assert '<th rowspan="2">Kendall</th>' in table.html() and "<th>SSIM</th>" in table.html()
    assert [form.count("Kendall") for form in (table.html(), table.text(), table.latex())] == [1, 2, 2]


def test_columns_line_up_in_a_terminal():
    rows = [[Cell("a"), Cell("0.5", "best"), Cell("up")], [Cell("long"), Cell(DASH, "differs"), Cell("sideways")]]
    table = Table("Scores", [""], [Cell("猫猫"), Cell("Way", "words")], rows, ["A note."])
    assert table.text().splitlines() == ["       猫猫   Way", "a       0.5*  up", "long      -!  sideways", "A note."]


def test_latex_takes_no_name_for_a_command():
    table = Table("Scores", [""], headings(r"a_b & 5% \x"), [[Cell(DASH), Cell("0.5", "best")]])
    assert r" & a\_b \& 5\% \textbackslash{}x \\" in table.latex()
    assert r"-- & \textbf{0.5} \\" in table.latex()
