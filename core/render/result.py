"""One patient's result as light HTML, quick enough to redraw at every keystroke."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from ..clinical.catalog import CATALOG
from ..clinical.logic import NO, UNKNOWN, YES, Verdict
from ..exhibits.patient.explanation import (
    MOST_BARS,
    NOT_CAUSE,
    bar_label,
    force_spans,
    noun_for,
    points_text,
    waterfall_spans,
)
from ..exhibits.wording import (
    PURPOSE,
    decimal,
    percent,
    risk_text,
    sentence,
    threshold_text,
    training_size,
    with_interval,
)
from ..intake.notes import Severity
from ..scoring.evaluations import evaluation_of
from ..scoring.result import Explanation, PatientResult
from .markup import box, bullets, document, message, stamp_html, tag

# A force-plot segment is labelled if it has this share of the width for each character of its longest line.
_SHARE_PER_CHARACTER = 0.0125
_STATES = {YES: "Met", NO: "Not met", UNKNOWN: "Unknown"}


@dataclass(frozen=True)
class Display:
    threshold: float
    si: bool = False
    grouped: bool = False
    # The level to explain; by default, the risk.
    level: int | None = None


def _placed(css: str, left: float, width: float, inside: str = "", title: str = "") -> str:
    return (
        f'<span class="{css}" style="left:{100 * left:.2f}%;width:{100 * width:.2f}%" title="{escape(title)}">'
        f"{inside}</span>"
    )


def waterfall_html(explanation: Explanation, result: str) -> str:
    spans = list(waterfall_spans(explanation.shortened(MOST_BARS)))
    reach = [0, explanation.baseline, *(span.end for span in spans)]
    low, width = min(reach), max(max(reach) - min(reach), 1e-9)

    def row(label: str, css: str, start: float, end: float, figure: str) -> str:
        bar = _placed(css, (min(start, end) - low) / width, abs(end - start) / width)
        return (
            f'<tr class="{css}-row"><th scope="row">{escape(label)}</th><td class="rd-track">{bar}</td>'
            f"{tag('td', figure)}</tr>"
        )

    rows = (
        row("Cohort average", "rd-average", 0, explanation.baseline, risk_text(explanation.baseline)),
        *(
            row(bar_label(bar), "rd-raises" if bar.change > 0 else "rd-lowers", start, end, points_text(bar.change))
            for bar, start, end in spans
        ),
        row("This patient", "rd-chosen", 0, explanation.result, result),
    )
    return f'<table class="rd-waterfall" aria-label="Waterfall of contributions">{"".join(rows)}</table>'


def force_html(explanation: Explanation, result: str) -> str:
    spans = list(force_spans(explanation))
    reach = [explanation.baseline, explanation.result, *(edge for span in spans for edge in span[1:])]
    low, width = min(reach), max(max(reach) - min(reach), 1e-9)
    parts = []
    for bar, start, end in spans:
        share = (end - start) / width
        room = share / _SHARE_PER_CHARACTER
        label = (tag("b", bar.label) + tag("i", bar.value) * (len(bar.value) <= room)) * (len(bar.label) <= room)
        parts.append(
            _placed(
                "rd-raises" if bar.change > 0 else "rd-lowers",
                (start - low) / width,
                share,
                label,
                f"{bar_label(bar)}, {points_text(bar.change)}",
            )
        )
    for css, text, value in (
        ("rd-pin", f"This patient {result}", explanation.result),
        ("rd-pin rd-under", f"Average {risk_text(explanation.baseline)}", explanation.baseline),
    ):
        at = (value - low) / width
        parts.append(_placed(css, at, 0, f'<em style="transform:translateX({-100 * at:.0f}%)">{escape(text)}</em>'))
    label = f"Force plot: from an average of {risk_text(explanation.baseline)} to {result}"
    return f'<div class="rd-force" role="img" aria-label="{escape(label)}">{"".join(parts)}</div>'


def _verdict_html(verdict: Verdict, expanded: bool) -> str:
    answer = f"{escape(verdict.rule)}: {tag('b', verdict.answer)}"
    reasons = "".join(
        f"<li>{tag('b', _STATES[finding.state[0]])}{escape(finding.text)}</li>" for finding in verdict.findings
    )
    if not reasons:
        return box("rd-verdict", answer) + bullets(verdict.caveats, "rd-caveats")
    details = f'<summary>{answer}</summary><ul class="rd-reasons">{reasons}</ul>'
    return (
        f'<details class="rd-verdict"{" open" * expanded}>{details}</details>{bullets(verdict.caveats, "rd-caveats")}'
    )


def _rates_by_subgroup(answer: PatientResult) -> str:
    calculator, study = answer.calculator, answer.calculator.study
    if not (study.rule and study.rule.subgroup):
        return ""
    subgroup, rates = study.subgroup(study.rule.subgroup), []
    parts = [
        evaluation_of(calculator, role).subgroups for role in ("training", "test") if role in calculator.record.roles
    ]
    for level in subgroup.levels:
        truths = [part[name].truth for part in parts if (name := f"{subgroup.label}: {level}") in part]
        if people := sum(map(len, truths)):
            events = sum(int(truth.sum()) for truth in truths)
            rates.append(f"{percent(events / people, 1)} at {level} ({events}/{people:,})")
    return (
        tag("p", f"Event rate in this cohort by {subgroup.label}: {'; '.join(rates)}.", "rd-caption") if rates else ""
    )


def rule_html(answer: PatientResult, which: slice = slice(None)) -> str:
    parts = [_verdict_html(verdict, expanded=number == 0) for number, verdict in enumerate(answer.verdicts)][which]
    return box("rd-rule", *parts, _rates_by_subgroup(answer)) if parts else ""


def _bare_auc(answer: PatientResult) -> str:
    evaluation = evaluation_of(answer.calculator)
    if (bare := evaluation.track.required_only) is None:
        return ""
    areas = (decimal(one.statistics.auc.value) for one in (evaluation.track, bare))
    return ". The model's AUC is {}, or {} with only its required inputs".format(*areas)


def _facts(answer: PatientResult, pinned: PatientResult | None) -> list[tuple[str, str]]:
    facts = []
    if pinned and pinned.risk is not None and answer.risk is not None:
        changed = (
            f"{CATALOG[key].label} {CATALOG[key].text(pinned.values[key][0])}"
            for key in answer.calculator.fields
            if CATALOG[key].text(pinned.values[key][0]) != CATALOG[key].text(answer.values[key][0])
            and not pinned.is_derived(key)
        )
        differences = list(changed)
        shown = ", ".join(differences[:4]) + (f" and {len(differences) - 4} more" if len(differences) > 4 else "")
        facts.append(
            (
                "Pinned case",
                f"{risk_text(pinned.risk)}; this one is {points_text(answer.risk - pinned.risk)} points."
                + (f" It had {shown}." if shown else ""),
            )
        )
    if span := answer.unknown_range:
        facts.append(("With the unknowns", f"could be {risk_text(span[0])} to {risk_text(span[1])}{_bare_auc(answer)}"))
    if not answer.calculator.shift:
        near = answer.observed
        observed = near and (
            f"{with_interval(near.rate, 1, as_percent=True)}: {near.events:,} events in {near.n:,} people "
            f"predicted about {risk_text(near.predicted)}"
        )
        facts.append(("Observed in unseen patients", observed or "too few to check this prediction"))
        others = answer.across_models
        facts.append(
            (f"Across {len(others)} models", f"{risk_text(min(others.values()))} to {risk_text(max(others.values()))}")
        )
    for score in answer.established:
        facts.append((score.label, score.obstacle or f"{risk_text(score.risk)} for {score.outcome}"))
    return facts


def _people_html(risk: float) -> str:
    count = round(100 * risk)
    return (
        f'<div class="rd-people" role="img" aria-label="{count} of 100">'
        f"{'<b></b>' * count}{'<i></i>' * (100 - count)}</div>"
    )


def _in_hundred(risk: float) -> str:
    return (
        "Fewer than 1 of 100"
        if risk < 0.005
        else "More than 99 of 100"
        if risk > 0.995
        else f"About {round(100 * risk)} of 100"
    )


def _levels_html(levels: Sequence[str], probabilities: Sequence[float]) -> str:
    cells = (
        box("rd-level", tag("span", sentence(level)), tag("b", risk_text(p)))
        for level, p in zip(levels, probabilities, strict=True)
    )
    return box("rd-levels", *cells) if len(levels) > 2 else ""


def _notes_html(answer: PatientResult) -> str:
    notes = answer.scores.notes
    parts = [message(note.text(), "error") for note in notes if note.severity == Severity.REFUSED and not note.missing]
    if needed := [note.missing for note in notes if note.missing]:
        parts.append(message(f"Still needed: {'; '.join(needed)}."))
    if warnings := [note.text() for note in notes if note.severity == Severity.WARNING]:
        parts.append(message(" ".join(warnings), "warning"))
    return "".join(parts)


def result_html(answer: PatientResult, display: Display, pinned: PatientResult | None = None) -> str:
    calculator, risk = answer.calculator, answer.risk
    if answer.empty:
        return message(
            "Type a patient's values or choose an example. Boxes marked * are needed; the others may be unknown."
        )
    if risk is None:
        return tag("p", f"No {noun_for(calculator)} is shown.", "rd-none") + _notes_html(answer)
    headline = risk_text(risk, display.threshold)
    side = (
        f"{'At or above' if risk >= display.threshold else 'Below'} the threshold of "
        f"{threshold_text(display.threshold)}"
    )
    explanation = answer.explanation(None if display.level is None else [display.level], display.grouped, display.si)
    result = headline if display.level is None else risk_text(explanation.result)
    target = "" if display.level is None else f'For level "{calculator.record.levels[display.level]}" alone. '
    meaning = f"{sentence(noun_for(calculator))} of {calculator.outcome}"
    assumed = " ".join(note.text() for note in answer.scores.notes if note.severity == Severity.OK)
    return "".join(
        (
            box(
                "rd-headline",
                f'<output class="rd-risk" data-risk="{risk}">{headline}</output>',
                box(
                    "rd-meaning",
                    f"<p>{stamp_html(calculator.stamp)}{escape(meaning)}</p>",
                    tag(
                        "p",
                        f"{_in_hundred(risk)} people like this."
                        + (" Locally recalibrated." if calculator.shift else ""),
                        "rd-caption",
                    ),
                    tag("p", side, "rd-above" if risk >= display.threshold else "rd-below"),
                ),
                _people_html(risk),
            ),
            _levels_html(calculator.record.levels, answer.scores.probabilities[0]),
            _notes_html(answer),
            '<dl class="rd-facts">'
            f"{''.join(tag('dt', name) + tag('dd', text) for name, text in _facts(answer, pinned))}</dl>",
            waterfall_html(explanation, result),
            force_html(explanation, result),
            tag("p", f"{target}{NOT_CAUSE} {assumed}", "rd-caption"),
        )
    )


def _inputs(answer: PatientResult, si: bool) -> list[str]:
    return [
        f"{CATALOG[key].label} {CATALOG[key].text(answer.values[key][0], si)}"
        for key in answer.calculator.fields
        if answer.values.known(key)[0]
    ]


def note_line(answer: PatientResult, display: Display) -> str:
    """One line to paste into notes."""
    calculator = answer.calculator
    parts = [f"{verdict.rule}: {verdict.answer}." for verdict in answer.verdicts[:1]]
    if answer.risk is not None:
        model = f"{calculator.label}, {calculator.setting.label}" + (
            ", locally recalibrated" if calculator.shift else ""
        )
        parts.append(
            f"{calculator.stamp} {sentence(noun_for(calculator))} of {calculator.outcome}: "
            f"{risk_text(answer.risk, display.threshold)} (Riskdesk, {model}).".strip()
        )
    parts += [note.text() for note in answer.scores.notes]
    return " ".join((*parts, f"Inputs: {'; '.join(_inputs(answer, display.si))}.", "For research and teaching only."))


def summary_page(answer: PatientResult, display: Display) -> str:
    calculator = answer.calculator
    trained = (
        f"{calculator.label}, trained on {calculator.setting.label} ({calculator.setting.population}; "
        f"{training_size(calculator)}). {calculator.setting.cautions}"
    )
    body = (
        tag("h1", calculator.study.title),
        tag("p", f"{trained} {PURPOSE}", "rd-caption"),
        result_html(answer, display),
        rule_html(answer),
        tag("h2", "For the notes", "rd-title"),
        tag("p", note_line(answer, display), "rd-message"),
    )
    return document(f"{calculator.study.title}: patient summary", box("rd-summary", *body))
