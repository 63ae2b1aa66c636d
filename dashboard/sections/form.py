"""The patient form's markup, made from the catalog."""

from html import escape

from riskdesk.core.clinical.catalog import CATALOG, with_sources
from riskdesk.core.clinical.variable import number_text
from riskdesk.core.intake.form import Entry, shown_text
from riskdesk.core.render.markup import box, tag
from riskdesk.core.scoring.calculator import Calculator
from riskdesk.core.scoring.result import PatientResult

_LONG_LABEL = 40


def _box(key: str, entry: Entry, si: bool, required: bool) -> str:
    variable, text = CATALOG[key], shown_text(key, entry, si)
    unit = variable.shown_unit(si).name
    shared = (
        f'id="{key}" name="{key}" data-unit="{escape(unit)}" aria-describedby="about-{key}" '
        f'aria-required="{str(required).lower()}"'
    )
    if variable.levels:
        # A value from a file that is not a level stays visible, with its message.
        choices = dict.fromkeys(("", *variable.levels, text))
        options = "".join(
            f'<option value="{escape(level)}"{" selected" * (level == text)}>{escape(level or "–")}</option>'
            for level in choices
        )
        control = f"<select {shared}>{options}</select>"
    else:
        control = (
            f'<input {shared} value="{escape(text)}" inputmode="{"text" if variable.words else "decimal"}" '
            'maxlength="40" autocomplete="off" spellcheck="false">'
        )
        control += tag("span", unit.replace("/1.73 m²", "")) if unit else ""
    label = f'<label for="{key}">{escape(variable.label)}{" *" * required}<span hidden> {escape(unit)}</span></label>'
    css = "rd-box rd-long" if len(variable.label) > _LONG_LABEL else "rd-box"
    return box(css, label, box("rd-field", control), f'<p class="rd-problem" id="about-{key}"></p>')


def form_html(calculator: Calculator, entries: dict[str, Entry], si: bool) -> str:
    main, required = with_sources(calculator.main_inputs, asked_only=True), calculator.record.required
    boxes = {key: _box(key, entries.get(key, Entry("")), si, key in required) for key in calculator.fields}
    more = box("rd-boxes", *(html for key, html in boxes.items() if key not in main))
    if more:
        more = (
            f'<details class="rd-more" open><summary>For staging and established scores only</summary>{more}</details>'
        )
    inputs = box("rd-inputs", box("rd-boxes", *(html for key, html in boxes.items() if key in main)), more)
    return box("rd-patient", inputs, '<div data-part="result" aria-live="polite"></div><div data-part="rule"></div>')


def derived_texts(answer: PatientResult, si: bool) -> dict[str, str]:
    return {
        key: number_text(CATALOG[key].shown_unit(si).from_canonical(answer.values[key][0]))
        for key in answer.calculator.fields
        if answer.is_derived(key) and answer.values.known(key)[0]
    }


def problem_texts(answer: PatientResult) -> dict[str, str]:
    """A box that has never been filled is not nagged; one that was cleared is."""
    return {
        note.variable: note.text()
        for note in answer.scores.notes
        if note.variable and (note.variable in answer.entries or not note.missing)
    }
