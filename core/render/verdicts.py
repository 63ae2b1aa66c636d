"""A clinical rule's answer for one patient, with its reasons and what guidelines tie to it."""

from html import escape

from ..clinical.logic import NO, UNKNOWN, YES, Verdict
from ..clinical.units import Units
from ..exhibits.wording import percent
from ..scoring.evaluations import evaluation_of
from ..scoring.result import PatientResult
from .markup import box, bullets, tag

_STATES = {YES: "Met", NO: "Not met", UNKNOWN: "Unknown"}


def answer_html(verdict: Verdict) -> str:
    return f"{escape(verdict.rule)}: {tag('b', verdict.answer)}"


def next_steps_html(verdict: Verdict) -> str:
    return "".join(
        f'<p class="rd-step">{tag("b", "Guideline.")} {escape(advice)} {tag("cite", source)}</p>'
        for advice, source in verdict.next_steps
    )


def _verdict_html(verdict: Verdict, units: Units, expanded: bool) -> str:
    after = bullets(map(units.worded, verdict.caveats), "rd-caveats") + next_steps_html(verdict)
    reasons = "".join(
        f"<li>{tag('b', _STATES[finding.state[0]])}{escape(units.worded(finding.text))}</li>"
        for finding in verdict.findings
    )
    if not reasons:
        return box("rd-verdict", answer_html(verdict)) + after
    details = f'<summary>{answer_html(verdict)}</summary><ul class="rd-reasons">{reasons}</ul>'
    return f'<details class="rd-verdict"{" open" * expanded}>{details}</details>{after}'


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


def rule_html(answer: PatientResult) -> str:
    parts = [_verdict_html(verdict, answer.units, number == 0) for number, verdict in enumerate(answer.verdicts)]
    return box("rd-rule", *parts, _rates_by_subgroup(answer)) if parts else ""
