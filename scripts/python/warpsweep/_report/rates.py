"""The rate to draw for a group of rows."""

import pandas as pd


def with_rates(rows: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """Adds `rate`, `rate_low`, `rate_high` and, where it is known, `ceiling`. Also gives the axis's label.

    A figure has one unit. It is that of the row which comes nearest to a ceiling, among those that all rows have.
    """
    telling = rows.sort_values(["binding_pct", "kernel_us"], ascending=False)["telling_rate"].unique()
    column = next((name for name in telling if name and (rows[name] > 0).all()), None)
    if column == "gflop_per_s":
        tera = rows[column].max() >= 1e4
        rate, unit = (rows[column] / 1e3, "TFLOP/s") if tera else (rows[column], "GFLOP/s")
    elif column == "gb_per_s":
        rate, unit = rows[column], "GB/s"
    elif column == "items_per_s":
        rate, unit = rows[column] / 1e9, "10⁹ items/s"
    else:
        rate, unit = 1e6 / rows["kernel_us"], "launches/s"
    share = rows["binding_pct" if unit.endswith("FLOP/s") else "ceiling_pct"] / 100
    share = share.where((share >= 0.01) & unit.endswith(("FLOP/s", "GB/s")))  # Less is too coarse.
    work = rate * rows["kernel_us"]
    bounds = {"rate_low": work / rows["kernel_us_high"], "rate_high": work / rows["kernel_us_low"].clip(lower=1e-3)}
    return rows.assign(rate=rate, ceiling=rate / share, **bounds), f"kernel rate ({unit})"
