// The names that scripts depend on. These lists may grow, but never shrink.
#include "support/rows.hpp"
#include "support/version1.hpp"

namespace warpsweep::test {

TEST_CASE("version 1: commands keep their options") {
  const std::string sweep = "--set --plugin-path --device ";
  const std::string run = sweep + "-o --output --fresh --retry-failed --fail-fast -q --quiet --save-buffers ";
  const Cells promised{{"run", run + "--shard --profile"},
                       {"plan", sweep + "--shard --count --csv"},
                       {"plugins", "--plugin-path --schema"},
                       {"devices", "--ceilings"},
                       {"new", ""},
                       {"check", sweep},
                       {"merge", sweep + "-o --output --sweep"},
                       {"best", "--by --csv"},
                       {"compare", "--by --threshold --allow-lost --csv"},
                       {"report", "-o --output --figures"},
                       {"slurm submit", run + "--shards --at-once --setup --wait --dry-run"},
                       {"slurm status", ""},
                       {"slurm cancel", ""}};
  check_options(promised);
}

TEST_CASE("version 1: what is written as CSV keeps its columns") {
  const Version1 box;
  const std::string identity =
      "plugin variant size block.x block.y block.z memory cache seed param.fill point ";
  const Rows measured = box.measure("{plugin: array_sum, axes: {variant: cpu, size: 8}}");
  const Rows stored = box.rows("results.csv");
  for (const std::string& column : stored.at(0).header().names()) {
    if (!is_identity_column(column)) check_columns(measured, column);
  }
  check_columns(measured, identity);
  check_columns(csv_of(box, split("plan sweep.yaml --csv")), identity);
  check_columns(csv_of(box, split("best out.csv --csv")),
                identity +
                    "device status answer kernel_us total_us ceiling_pct problem by speedup_baseline "
                    "speedup_cpu ties tied");
  check_columns(
      csv_of(box, split("compare out.csv out.csv --csv")),
      identity + "verdict old_us new_us ratio old_status new_status old_device new_device differences");
}

}  // namespace warpsweep::test
