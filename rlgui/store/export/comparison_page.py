"""Sessions side by side as part of a web page: figures, curves and each person's errors."""

from collections.abc import Callable, Iterator

from rlgui.charts import Chart, ChartLine
from rlgui.protocol.requests.sessions import PERSON_COLUMNS, Comparison
from rlgui.store.export.pages import picture, table


def comparison_parts(
    comparison: Comparison, simulated: bool, show: Callable[[str], str] = str
) -> Iterator[str]:
    """Sessions go by their numbers, since a title may name someone."""
    sessions = {f"Session {each.session}": each for each in comparison.evaluations}
    yield table("By the truth", ("", *sessions), comparison.rows)
    lines = {name: ChartLine(e.false_accepts, 1 - e.false_rejects) for name, e in sessions.items()}
    yield picture(simulated, Chart("ROC", "False accepts", "Genuine claims accepted"), lines)
    lines = {name: ChartLine(e.false_accepts, e.false_rejects) for name, e in sessions.items()}
    yield picture(
        simulated, Chart("DET", "False accepts", "False rejects", "probit", "probit"), lines
    )
    for name, each in sessions.items():
        rows = ((show(person.name), *person.cells) for person in each.people)
        yield table(f"Each person's errors in {name.lower()}", ("Name", *PERSON_COLUMNS), rows)
