"""Penalised logistic and α-loss fits: the objective, our side and the peers."""
