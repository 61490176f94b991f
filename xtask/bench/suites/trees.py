"""Boosted trees beside LightGBM and XGBoost. Needs Linux."""

from ..session import Session
from ..trees import alpha, speed


def run(session: Session) -> None:
    if not session.prepare:
        speed.run(session)
        alpha.run(session)
