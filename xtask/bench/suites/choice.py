"""The default choice between a linear model and trees, beside LightGBM and cleanlab."""

from ..session import Session
from ..trees import choice


def run(session: Session) -> None:
    choice.run(session)
