"""Which rate describes a kernel best."""

import pandas as pd


def with_rates(rows: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """Adds `rate`, `rate_low`, `rate_high` and, where it is known, `ceiling`. Also gives the axis's label."""
    known = (rows[["gflop_per_s", "gb_per_s", "items_per_s"]] > 0).all()
    peak = rows["ceiling_pct"].fillna(0).max()
    # CPU rows and warm ones have no ceiling, so there the job's own proportions tell whether its bytes matter.
    moves_a_bit_an_item = (8e9 * rows["gb_per_s"] >= rows["items_per_s"]).all()
    bytes_matter = peak >= 5 or (rows["ceiling_pct"].isna().all() and moves_a_bit_an_item)
    if known["gflop_per_s"] and peak < 50 and not (rows["gflop_per_s"] < rows["gb_per_s"]).all():
        tera = rows["gflop_per_s"].max() >= 1e4
        rate, unit = (rows["gflop_per_s"] / 1e3, "TFLOP/s") if tera else (rows["gflop_per_s"], "GFLOP/s")
    elif known["gb_per_s"] and (bytes_matter or not known["items_per_s"]):
        rate, unit = rows["gb_per_s"], "GB/s"
    elif known["items_per_s"]:
        rate, unit = rows["items_per_s"] / 1e9, "10⁹ items/s"
    else:
        rate, unit = 1e6 / rows["kernel_us"], "launches/s"
    share = rows["binding_pct" if unit.endswith("FLOP/s") else "ceiling_pct"] / 100
    share = share.where((share >= 0.01) & unit.endswith(("FLOP/s", "GB/s")))  # Less is too coarse.
    work = rate * rows["kernel_us"]
    bounds = {"rate_low": work / rows["kernel_us_high"], "rate_high": work / rows["kernel_us_low"].clip(lower=1e-3)}
    return rows.assign(rate=rate, ceiling=rate / share, **bounds), f"kernel rate ({unit})"
