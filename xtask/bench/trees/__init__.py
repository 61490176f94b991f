"""Boosted trees and the automatic choice of model, beside LightGBM and XGBoost."""
