"""SVMs, least squares, LDA, boosters and rankers beside their peers."""

from ..methods import boosting, linear, ranking
from ..session import Session


def run(session: Session) -> None:
    for part in (linear, ranking, boosting):
        part.run(session)
