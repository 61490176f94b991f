"""Accuracy under wrong labels, beside tuned scikit-learn and cleanlab."""
