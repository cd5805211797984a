import pandas as pd
import pytest

from litreview import InputWarning
from litreview.export import pdf
from litreview.export.pdf.checks import missing_glyphs
from litreview.export.pdf.tools import pandoc


def typst_of(table):
    return pandoc(table.to_html(), "--from=html", f"--lua-filter={pdf.__path__[0]}/structure.lua")


def test_a_letter_that_no_font_has_is_reported():
    with pytest.warns(InputWarning, match="no installed font"):
        missing_glyphs("\N{KHITAN SMALL SCRIPT CHARACTER-18CD5}")


def test_a_wide_table_comes_in_parts_that_lose_nothing():
    cells = {f"heading{number}x": [f"some running text, number{number}x"] for number in range(12)}
    index = pd.MultiIndex.from_tuples([("rowname", "inner")], names=["a", "b"])
    source = typst_of(pd.DataFrame(cells, index=index))
    assert source.count("#table(") == source.count("rowname") > 2
    for number in range(12):
        assert source.count(f"heading{number}x") == source.count(f"number{number}x") == 1


def test_a_table_of_many_short_figures_stays_whole():
    assert typst_of(pd.DataFrame([range(12)])).count("#table(") == 1
