"""Which words of a description name the company's own business, and not a customer or a use.

A logistic model weighs a few signs of each word and each pair of words. Those that pass go into
the `pairs` table, so that a search reads no text to tell.
"""

import numpy as np

from jp_enterprise_query.index.layout import JOINT, OWN, OWN_LEVELS
from jp_enterprise_query.index.word_run import Array, WordRun
from jp_enterprise_query.japanese import business_cues as cues

# Fitted by scripts/measure_own_business.py. Above zero, a word is the company's own business.
BASE = 1.7
WEIGHTS = {
    "log of occurrences": 1.06,
    "log of length": -0.22,
    "log of first position": -0.22,
    "in the name": 0.66,  # which counts as three occurrences already
    "share with a mention's ending": -2.84,
    "log of own endings": 0.96,
    "share before a use": -0.73,
    "share before a pursuit": 0.67,
    "beside a word for doing": 0.73,
    "near a company's name": 1.03,
    "supplier words": -0.54,
}
_SHORT = 60  # words; so short a description has no room for asides
_BARELY = 0.01
_LEVEL = 1.5  # of the weighed sum, from one level of clarity to the next
_CLAUSE, _NEAR = 14, 11  # words


def own_terms(run: WordRun) -> list[str]:
    """For each company, the terms of the `pairs` table that say what its business is."""
    if not run.is_described.any():
        return [""] * len(run.lengths)
    found = signs(run)
    clarity = with_rules(BASE + np.sum([WEIGHTS[n] * found[n] for n in WEIGHTS], 0), found)
    levels = np.ceil(clarity / _LEVEL).clip(0, OWN_LEVELS).astype(int)
    return run.spelt(levels * run.is_described[run.text[run.at]], OWN + JOINT)


def with_rules(weighed: Array, found: dict[str, Array]) -> Array:
    """A name passes, and so does a short description unless it only ever mentions the term."""
    is_only_mentioned = found["share with a mention's ending"] >= 1
    is_short = found["log of length"] <= np.log(_SHORT)
    passes = (found["in the name"] > 0) | (is_short & ~is_only_mentioned)
    weighed = np.where(is_only_mentioned, np.minimum(weighed, -_BARELY), weighed)
    return np.where(passes, np.maximum(weighed, _BARELY), weighed)


def signs(run: WordRun) -> dict[str, Array]:
    """Of each of the run's terms."""
    times, occurrences, texts = run.times, run.occurrences, run.text[run.at]
    suppliers = sum(run.texts_with(cue) for cue in cues.SUPPLIER_WORDS)
    return {
        "log of occurrences": np.log(occurrences),
        "log of length": np.log(run.lengths[texts], dtype=float),
        "log of first position": np.log(10 + run.position[run.at] * ~run.in_name[run.at]),
        "in the name": run.times_in_name > 0,
        "share with a mention's ending": times(run.before(cues.MENTION_ENDINGS, 1)) / occurrences,
        "log of own endings": np.log1p(times(run.before(cues.OWN_ENDINGS, 1))),
        "share before a use": times(run.before(cues.USES, _CLAUSE)) / occurrences,
        "share before a pursuit": times(run.before(cues.PURSUITS, _CLAUSE)) / occurrences,
        "beside a word for doing": times(run.near(cues.DOING, 2)) > 0,
        "near a company's name": times(run.near(cues.A_COMPANY, _NEAR)) > 0,
        "supplier words": np.take(suppliers, texts),
    }
