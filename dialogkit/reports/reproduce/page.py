"""Write the tables, the figure, and a page that holds them all."""

import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

from dialogkit.corpus.corpus import Corpus
from dialogkit.reports.plots import reliability_comparison, render
from dialogkit.reports.reproduce import claims, published
from dialogkit.reports.reproduce.run import Result
from dialogkit.reports.reproduce.steps import Step
from dialogkit.reports.reproduce.tables import TITLES, make_tables
from dialogkit.reports.table import markdown_table

FIGURE = "figure-1.png"
_CURVES = {  # the paper's figure, then the same for the confidence that users get
    "reliability_of_minimum": ("cross-entropy", "cross-entropy-dropout", "ce-bst", "default-tracker"),
    "reliability": ("cross-entropy", "ce-bst", "default-tracker", "best-tracker"),
}


def write_results(profile: str, steps: Sequence[Step], results: Mapping[str, Result | None], out: Path) -> list[Path]:
    tables, files = make_tables(results), dict[str, bytes]()
    for name, table in tables.items():
        texts = {"md": table.markdown(), "csv": table.csv(), "tex": table.latex()}
        files |= {f"tables/{name}.{suffix}": text.encode() for suffix, text in texts.items()}
    panels = {
        kind: {TITLES[name]: result[kind] for name in names if (result := results[name])}
        for kind, names in _CURVES.items()
    }
    files[FIGURE] = render(reliability_comparison(panels), "png")
    sections = [
        "# Results\n",
        _introduction(profile, results),
        *(table.markdown() for table in tables.values()),
        f"## Reliability ({published.TRACKING_PAPER}, Figure 1)\n\n![Accuracy against confidence]({FIGURE})\n",
        "## The papers' claims\n\nAt the scale below, on single runs.\n",
        markdown_table(claims.HEADERS, claims.judge_claims(results)),
        "## Scale\n",
        markdown_table(
            ["Model", "Trained with", "Run on"],
            (_scale(step, results[step.name]) for step in steps if not step.scoring),
        ),
        "## Data\n",
        *_data_notes(steps),
    ]
    files["results.md"] = "\n".join(sections).encode()
    (out / "tables").mkdir(exist_ok=True)
    for name, content in files.items():
        (out / name).write_bytes(content)
    return [out / name for name in files]


def _paragraph(*sentences: str) -> str:
    return textwrap.fill(" ".join(filter(None, sentences)), 120, break_on_hyphens=False) + "\n"


def _introduction(profile: str, results: Mapping[str, Result | None]) -> str:
    missing = sum(result is None for result in results.values())
    return _paragraph(
        f"Written by `dialogkit reproduce --profile {profile}`. Our figures are test scores of single runs, with 95%",
        "intervals over dialogues in brackets. Checkpoints and calibration were chosen on dev.",
        f"**{missing} of the profile's {len(results)} steps have not run.**" * bool(missing),
    )


def _scale(step: Step, result: Result | None) -> list[str]:
    result = result or {}
    fitted = f", temperature {result['temperature']:.2f}" if result.get("temperature", 1) != 1 else ""
    leaked = ". Its ontology lists test values" if result.get("seen_test_values") else ""
    return [TITLES[step.name], step.scale + fitted + leaked, result.get("device", "")]


def _data_notes(steps: Sequence[Step]) -> list[str]:
    tracking, retrieval = steps[0].corpus, steps[-1].corpus
    return [
        _data_note(
            "Belief tracking",
            tracking,
            f"The paper trained BERT-base for 100 epochs on MultiWOZ 2.1's {published.TRAINING_DIALOGUES:,} dialogues,",
            "with ensembles of 10 members or 35 samples, and took its values from the release's ontology.",
        ),
        _data_note(
            "Retrieval",
            retrieval,
            f"Published systems trained on SIMMC Fashion's {published.TRAINING_TURNS:,} turns. The paper's Table 2",
            "needs the private labels of test-std; a submission file is written when the corpus has that split.",
        ),
    ]


def _data_note(task: str, corpus: Corpus, *papers: str) -> str:
    sizes = (
        f"{split} has {len(corpus.split(split)):,} dialogues ({corpus.turns(split):,} turns)"
        for split in ("train", "dev", "test")
    )
    return _paragraph(
        f"{task} used `{Path(corpus.source).name}`: {', '.join(sizes)}.",
        "It is synthetic, so its scores cannot be set against published ones." * (corpus.source == "example"),
        published.VARIANTS.get((corpus.turns("train"), corpus.turns("test")), ""),
        *papers,
    )
