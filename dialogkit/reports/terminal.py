"""Bars drawn with characters."""

from collections.abc import Mapping, Sequence

from dialogkit.tracking.estimate import Estimate

NO_VALUE_LABEL = "(none)"
_WORTH_SHOWING = 0.02


def bar(share: float, width: int = 20) -> str:
    full = round(share * width)
    return "█" * full + "·" * (width - full)


def reliability_rows(bins: Sequence[Mapping[str, float]]) -> list[list[str]]:
    """[confidence range, turns, mean confidence, accuracy]: a calibrated model's two bars are equally long."""
    return [
        [f"{row['from']:.1f}-{row['from'] + 0.1:.1f}", f"{row['count']:,}"]
        + [f"{bar(row[name])} {row[name]:.2f}" for name in ("confidence", "accuracy")]
        for row in bins
    ]


def active_slots(estimate: Estimate) -> list[str]:
    """The slots that are not all but surely empty."""
    return [name for name, (top, *_) in estimate.belief.items() if top["value"] is not None or top["p"] < 0.9]


def belief_lines(estimate: Estimate) -> list[str]:
    names = active_slots(estimate)
    lines, width = [], max(map(len, names), default=0)
    for name in names:
        top, *others = estimate.belief[name]
        rivals = ", ".join(f"{o['value'] or NO_VALUE_LABEL} {o['p']:.2f}" for o in others if o["p"] >= _WORTH_SHOWING)
        head = f"  {name:<{width}}  {bar(top['p'], 10)} {top['p']:.2f}  {estimate.decision.get(name, ''):<7}"
        lines.append(f"{head}  {top['value'] or NO_VALUE_LABEL}" + (f"  (or {rivals})" if rivals else ""))
    return [*lines, f"  whole state right: {estimate.confidence:.2f}"]
