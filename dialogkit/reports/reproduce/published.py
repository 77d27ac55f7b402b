"""Figures from the papers and the data sets' releases, as their authors give them."""

TRACKING_PAPER = "van Niekerk et al. 2020"
RETRIEVAL_PAPER = "Senese et al. 2020"


def _scores(names: str, *rows: tuple[str, str]) -> dict[str, dict[str, str]]:
    return {row: dict(zip(names.split(), figures.split(), strict=False)) for row, figures in rows}


# By the step that reproduces them, where one does. They are text, so that they keep the papers' digits.
SCORES = _scores(
    "jga top3_jga ejce l2 top2_jga top4_jga top5_jga",
    ("cross-entropy", "46.78 69.97 1.996 1.1075 64.61 72.10 73.70"),
    ("label-smoothing", "46.32 74.57 1.292"),
    ("bayesian-matching", "31.03 45.16 4.922"),
    ("cross-entropy-temperature", "46.78 69.97 4.758"),
    ("label-smoothing-temperature", "46.32 74.57 1.292"),
    ("cross-entropy-dropout", "47.18 71.14 2.909"),
    ("label-smoothing-dropout", "46.36 76.12 2.217"),
    ("ce-bst", "48.41 84.08 0.841 1.1041 77.25 85.84 86.93"),
)
SCORES |= _scores("jga l2", ("state-trackers", "<56.0 >1.2445"), ("star", "56.4"))
SCORES |= _scores(
    "mrr r@1 r@5 r@10 mean_rank",
    ("baseline", "0.253 16.3 33.1 41.7 27.4"),
    ("team-1", "0.346 21.5 48.8 63.9 15.1"),
    ("team-2", "0.586 46.2 72.9 83.2 5.6"),
    ("team-3", "0.379 25.2 50.5 64.5 14.3"),
    ("team-4", "0.694 55.3 88.9 96.5 2.75"),
    ("multi-attentive-ungrounded", "0.398 27.0 54.0 67.1 14.1"),
    ("multi-attentive", "0.419 29.1 55.9 68.7 13.6"),
)

TRAINING_DIALOGUES = 8438  # in MultiWOZ 2.1
TRAINING_TURNS = 21_196  # in SIMMC Fashion

# Versions of the data sets that are in use, known by their training and test turns.
VARIANTS = {
    (54_984, 7368): "It has the cleaned labels of Ye et al. 2021, which STAR's published score also uses, and lacks "
    "mostly hospital and police dialogues. The paper used the release's own labels.",
    (5323, 5397): "Its test split and pools are the official devtest. Its training split is not the official one, but "
    "most of the official dev split and the labelled turns of test-std; dev is the rest of the official dev split.",
}
