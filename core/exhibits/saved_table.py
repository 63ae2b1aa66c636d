"""An exhibit's table as a file. It is read away from the page, so each row says what it is about."""

import pandas as pd

from .exhibit import Chart, Exhibit

_AS_MARKED = "As marked in each heading or cell"


def _axis_units(chart: Chart) -> str:
    axes = (axis for axis in (chart.x, chart.y) if axis.title or axis.percent)
    return "; ".join(f"{axis.title or 'Value'}, from 0 to 1" if axis.percent else axis.title for axis in axes)


def saved_table(exhibit: Exhibit) -> pd.DataFrame:
    assert exhibit.table is not None
    about = {
        "source": f"{exhibit.stamp} {exhibit.source}".strip(),
        "model_and_outcome": exhibit.subject,
        "units": exhibit.units or (exhibit.chart and _axis_units(exhibit.chart)) or _AS_MARKED,
    }
    return exhibit.table.assign(**{name: text for name, text in about.items() if text})
