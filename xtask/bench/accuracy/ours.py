"""The default classifier, its audit, and the denoising one."""

from alphaloss import AlphaClassifier

from .trial import Marks, Trial


def run_ours(trial: Trial) -> dict[str, Marks]:
    split = trial.split
    default = AlphaClassifier().fit(split.x, trial.given)
    denoising = AlphaClassifier(denoise=True).fit(split.x, trial.given)
    assert default.audit_ is not None, "an automatic fit has an audit"
    return {
        "default": trial.mark_probabilities(default.predict_proba(split.x_test))
        | trial.mark_flags(default.audit_.flagged),
        "denoise": trial.mark_probabilities(denoising.predict_proba(split.x_test)),
    }
