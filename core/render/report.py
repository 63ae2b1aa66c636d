"""The talk as one HTML file that draws without a network."""

import json
from html import escape

from ..exhibits.paper.talk import Talk
from ..exhibits.wording import PURPOSE
from .figures import plotly_config, plotly_figure, plotly_script
from .markup import body_html, document, heading_html, tag


def report_html(talk: Talk) -> str:
    sections, calls = [], []
    for exhibit in talk.exhibits():
        holder = ""
        if exhibit.chart:
            holder = (
                f'<div class="rd-figure" id="{exhibit.key}" role="figure" aria-label="{escape(exhibit.title)}"></div>'
            )
            # An escaped "<" cannot end the script early.
            figure = json.dumps(plotly_figure(exhibit) | {"config": plotly_config(exhibit)}).replace("<", "\\u003c")
            calls.append(f'Plotly.newPlot("{exhibit.key}", {figure});')
        sections.append(f"<section>{heading_html(exhibit)}{holder}{body_html(exhibit)}</section>")
    title = talk.calculator.study.title
    top = tag("h1", title) + tag("p", talk.subtitle) + tag("p", PURPOSE, "rd-caption")
    return document(
        title, f"{top}{''.join(sections)}<script>{''.join(calls)}</script>", f"<script>{plotly_script()}</script>"
    )
