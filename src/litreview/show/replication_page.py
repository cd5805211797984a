"""The sections of one replication's page. Showing a record imports none of the paper's code."""

import re

import mistune
from IPython.display import display
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from litreview.replications import modules
from litreview.replications.catalog import recorded
from litreview.replications.design import Statement
from litreview.replications.record import Record, Result, write_record
from litreview.replications.verdicts import mean_interval
from litreview.replications.wording import capitalised, number, rule, with_interval
from litreview.schema import InputError
from litreview.show.figures import Picture
from litreview.show.html import Html, caption, heading, joined, notice, quiet, say, table
from litreview.show.links import web_link
from litreview.show.replication_plots import curves, effect
from litreview.text import math_spans
from litreview.workspace.folders import Workspace

__all__ = [
    "all_arms",
    "core_code",
    "curves",
    "effect",
    "experiment",
    "further_claims",
    "in_turn",
    "introduction",
    "limits",
    "method",
    "open_record",
    "provenance",
    "verdict",
]

_markdown = mistune.create_markdown(escape=True)
_BREAK = Markup("<br>")


def open_record(slug: str, rerun: bool = False) -> Record:
    """The recorded run; with `rerun`, a new full run, which is saved in the workspace."""
    modules.module_of(slug)
    if not isinstance(rerun, bool):
        raise InputError("parameter rerun", f"found {rerun!r}", "Use True or False.")
    folders = Workspace.find().replications
    if rerun:
        from litreview.replications.runner import replicate

        record = replicate(slug, jobs=-1)
        write_record(record, folders[0] / f"{slug}.json")
        return record
    if records := recorded(folders, [slug]):
        return records[slug]
    raise InputError("parameter slug", f"{slug} has no recorded run", "Set rerun = True.")


def _prose(record: Record, section: str) -> Html:
    """A section of the module's docstring. Formulas are kept from Markdown, which mangles them."""
    text = re.sub(
        r"(?<!\n)\n(?!\n| *(?:-|\d+\.) ) *", " ", modules.description(record.slug)[section]
    )
    formulas = []
    for start, end, latex in reversed(math_spans(text)):
        is_display = text.startswith("$$", start)
        template = (
            r'<span class="math display">\[{}\]' if is_display else r'<span class="math">\({}\)'
        )
        formulas.append(template.format(escape(latex.strip())) + "</span>")
        text = f"{text[:start]}FORMULA{len(formulas) - 1}X{text[end:]}"
    return Html(
        re.sub(r"FORMULA(\d+)X", lambda match: formulas[int(match[1])], str(_markdown(text)))
    )


def in_turn(*outputs: Html | Picture | None) -> None:
    """Shows one after the other. A section that the record has nothing for is None."""
    display(*filter(None, outputs))


def _strong(text: object) -> Markup:
    return Markup("<strong>{}</strong>").format(text)


def introduction(record: Record) -> Html:
    source = web_link(record.url, record.citation)
    shown = heading(record.title, 1) + caption(source, f" · Fidelity: {record.fidelity}")
    shown += _prose(record, "")
    if record.code_hash != modules.code_hash(record.slug):
        shown += notice(
            "The code has changed since this run, so the results may not be those of the method "
            f"below. Run it again with: litreview replicate {record.slug}"
        )
    return shown


def _result_row(result: Result, text: str, verdict: object) -> list[object]:
    needs = quiet(f"Needs {rule(result.comparison)}.")
    return [text, joined([result.measured, needs], _BREAK), _strong(verdict)]


def verdict(record: Record) -> Html:
    """The headline claim with its verdict, and any further claims."""
    shown = say("The abstract says: ", Markup("<em>“{}”</em>").format(joined([record.claim])))
    found = "supported at this scale" if record.verdict == "supported" else str(record.verdict)
    shown += notice(_strong(f"{capitalised(found)}. "), record.measured)
    if not record.claims:
        return shown
    return shown + caption(
        f"Support needs {rule(record.claims[0].comparison)} over the whole interval, a margin "
        "fixed before these seeds were run. This small experiment on our own implementation "
        "neither confirms nor refutes the paper's results."
    )


def further_claims(record: Record) -> Html | None:
    rows = [_result_row(r, f"“{r.comparison.text}”", r.verdict) for r in record.claims[1:]]
    header = ["Also claimed", "Measured here", "Verdict"]
    return table(header, rows, widths=(3, 5, 2)) if rows else None


def method(record: Record) -> Html:
    return _prose(record, "Method")


def core_code(record: Record) -> Html | None:
    code = "\n\n\n".join(filter(None, map(modules.definition, record.core)))
    if not code:
        return None
    # Its own colours and background, so that it reads the same under any theme.
    colours = "background:#f6f8fa;color:#1f2328"
    layout = f"{colours};padding:1em;overflow-x:auto;white-space:pre"
    formatter = HtmlFormatter(noclasses=True, nowrap=True, style="xcode")
    coloured = highlight(code, PythonLexer(), formatter)
    block = f'<pre style="{layout}"><code style="{colours}">{coloured}</code></pre>'
    module = Markup("<code>{}</code>").format(modules.module_of(record.slug))
    return heading("The core code", 3) + Html(block) + caption("The rest is in ", module, ".")


def _branches(statements: list[Statement], target: str) -> Markup:
    items = Markup().join(
        Markup("<li><p>{}{}<br>“{}”</p>{}</li>").format(
            _strong(f"{capitalised(step.relation)}: {step.name}"),
            quiet(f" ({step.kind})"),
            joined([step.quote]),
            _branches(statements, step.name),
        )
        for step in statements
        if step.target == target
    )
    return Markup("<ul>{}</ul>").format(items) if items else items


def _argument_map(record: Record) -> Html:
    steps = [step for step in record.argument if step.refuted_by]
    rows = [[step.name, step.evidence, step.refuted_by] for step in steps]
    return (
        Html(_branches(record.argument, ""))
        + caption("Each statement supports or opposes the one that it stands under.")
        + table(["Premise", "Evidence offered", "What would refute it"], rows, widths=(3, 3, 5))
    )


def experiment(record: Record) -> Html:
    """The task and its sanity checks; for a position paper, the map of its argument."""
    if record.argument:
        return _argument_map(record)
    rows = (
        _result_row(r, r.comparison.text, "passed" if r.verdict == "supported" else "failed")
        for r in record.checks
    )
    checks = table(["Sanity check", "Measured here", "Result"], rows, widths=(5, 10, 2))
    return _prose(record, "Experiment") + checks


def all_arms(record: Record) -> Html | None:
    """Every number that was measured, also for the arms that no claim is about."""
    comparisons = [result.comparison for result in record.claims + record.checks]
    by_ratio = {comparison.measure for comparison in comparisons if comparison.ratio}
    rows = []
    for measure, arms in record.measurements.items():
        # The same kind of mean as in the sentences above, so that the figures agree.
        geometric = measure in by_ratio and min(map(min, arms.values())) > 0
        name = joined([capitalised(measure), quiet(" (geometric mean)") if geometric else ""], "")
        # Beside ordinary numbers, 3e-16 is rounding error and reads better as 0.
        dust = 0 if geometric else 1e-13 * max(abs(v) for values in arms.values() for v in values)
        for row, (arm, values) in enumerate(arms.items()):
            kept = [value if abs(value) > dust else 0 for value in values]
            mean = with_interval(mean_interval(kept, geometric=geometric))
            rows.append([name if row == 0 else "", capitalised(arm), mean])
    if not rows:
        return None
    header = ["Measure", "Of", "Mean (95% interval)"]
    note = caption(
        "Student's intervals ignore a measure's bounds, so one may reach past 0 or 100%."
    )
    return heading("Everything measured", 3) + table(header, rows, widths=(4, 5, 5)) + note


def limits(record: Record) -> Html:
    departures = heading("Departures from the paper", 3) + _prose(record, "Departures")
    return _prose(record, "Limits") + departures


def provenance(record: Record) -> Html | None:
    """What it takes to get the same numbers again."""
    if not record.seeds:
        return None
    settings = []
    for name, value in record.settings.items():
        note = " (changed for this run)" if name in record.changed else ""
        if tried := record.tuned.get(name):
            note = f" (the best of {tried if len(tried) <= 6 else len(tried)} on other seeds)"
        settings.append(
            Markup("<code>{}={}</code>{}").format(name, '""' if value == "" else value, note)
        )
    versions = ", ".join(f"{name} {version}" for name, version in record.versions.items())
    command = Markup("<code>litreview replicate {}</code>").format(record.slug)
    return (
        heading("Run it yourself", 3)
        + say(command, f" repeats this run, which took {number(record.cpu_seconds)} CPU-seconds.")
        + caption("Settings: ", joined(settings), f". Recorded with {versions}.")
    )
