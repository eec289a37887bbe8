// The jobs in whose kernels bugs are planted.
#pragma once

#include "benchmarks/planted/bugs.hpp"
#include "support/sandbox.hpp"

namespace warpsweep::test {

struct PlantedJob {
  std::string name, source, output;
  std::string parameters, buffers;
  std::string plain, tuned;  // The reference's launch and the variant's, without their kernels.
  std::vector<planted::Bug> bugs;
};

// NOLINTNEXTLINE(readability-function-size): it is one table.
inline const std::vector<PlantedJob>& planted_jobs() {
  using namespace planted;  // NOLINT(google-build-using-namespace)
  const std::string x_and_y =
      "x: {type: T, length: rows * columns}, y: {type: T, length: rows * columns, role: output}";
  const std::string weight = ", weight: {type: T, length: columns}",
                    bias = ", bias: {type: T, length: columns}";
  static const std::vector<PlantedJob> all{
      {"sum",
       "sums.cu",
       "result",
       "n: 250007",
       "x: {type: T, length: n}, parts: {type: float, length: 64, role: scratch}, result: {type: float, "
       "length: 1, role: output}",
       "arguments: [x, result, n], grid: 1",
       "arguments: [x, parts, result, n, bug], grid: 64",
       {lost_tail, lost_first, one_short, one_too_far, missing_barrier, short_shuffle, lost_warp,
        unset_shared, unset_output, stale_counter, narrow_sum}},
      {"dot",
       "sums.cu",
       "result",
       "n: 250007",
       "x: {type: T, length: n, fill: {from: 0, to: 1}}, y: {type: T, length: n, fill: {from: 0, to: 1}}, "
       "result: {type: float, length: 1, role: in-out, fill: 0}",
       "arguments: [x, y, result, n], grid: 1",
       "arguments: [x, y, result, n, bug], grid: 264",
       {lost_tail, lost_first, one_short, one_too_far, short_shuffle, cached_value, narrow_sum, wrong_index,
        lost_update}},
      {"scan",
       "sums.cu",
       "y",
       "rows: 300, columns: 2001",
       x_and_y,
       "arguments: [x, y, rows, columns], items: rows, block: 32",
       "arguments: [x, y, columns, bug], grid: rows",
       {lost_tail, lost_first, one_short, missing_barrier, missing_second_barrier, short_shuffle, lost_warp,
        unset_shared, stale_counter, narrow_sum, wrong_stride, wrong_edge}},
      {"softmax",
       "rows.cu",
       "y",
       "rows: 500, columns: 1031",
       "x: {type: T, length: rows * columns, fill: {from: -6, to: 6}}, y: {type: T, length: rows * columns, "
       "role: output}",
       "arguments: [x, y, rows, columns], items: rows, block: 32",
       "arguments: [x, y, columns, bug], grid: rows",
       {lost_tail, lost_first, one_short, one_too_far, missing_barrier, short_shuffle, lost_warp,
        unset_shared, cached_value, narrow_sum, wrong_stride, wrong_scale, zero_maximum, no_shift, flushed}},
      {"layer_norm",
       "rows.cu",
       "y",
       "rows: 500, columns: 1001",
       x_and_y + weight + bias,
       "arguments: [x, weight, bias, y, rows, columns], items: rows, block: 32",
       "arguments: [x, weight, bias, y, columns, bug], grid: rows",
       {lost_tail, lost_first, one_short, one_too_far, missing_barrier, missing_second_barrier, short_shuffle,
        lost_warp, unset_shared, cached_value, narrow_sum, wrong_stride, swapped, wrong_divisor, lost_term,
        lost_epsilon}},
      {"rms_norm",
       "rows.cu",
       "y",
       "rows: 500, columns: 1101",
       x_and_y + weight,
       "arguments: [x, weight, y, rows, columns], items: rows, block: 32",
       "arguments: [x, weight, y, rows, columns, bug], items: rows * 32",
       {lost_tail, lost_first, one_short, one_too_far, short_shuffle, cached_value, wrong_stride, wrong_index,
        wrong_scale, wrong_divisor, overflow}},
      {"row_max",
       "rows.cu",
       "y",
       "rows: 2000, columns: 301",
       "x: {type: T, length: rows * columns}, y: {type: T, length: rows, role: output}",
       "arguments: [x, y, rows, columns], items: rows, block: 32",
       "arguments: [x, y, columns, bug], grid: rows, block: 128",
       {lost_tail, lost_first, one_short, one_too_far, missing_barrier, short_shuffle, lost_warp,
        unset_shared, unset_output, wrong_stride, zero_maximum}},
      {"gelu",
       "rows.cu",
       "y",
       "rows: 499, columns: 1001",
       x_and_y + bias,
       "arguments: [x, bias, y, rows * columns, columns], items: rows * columns",
       "arguments: [x, bias, y, rows * columns, columns, bug], grid: 264",
       {lost_tail, lost_first, one_short, one_too_far, stale_counter, cached_value, wrong_stride, wrong_scale,
        lost_term, overflow}},
      {"matvec",
       "products.cu",
       "y",
       "rows: 500, columns: 2051",
       "a: {type: T, length: rows * columns}, x: {type: T, length: columns}, y: {type: T, length: rows, "
       "role: output}",
       "arguments: [a, x, y, rows, columns], items: rows, block: 32",
       "arguments: [a, x, y, rows, columns, bug], items: rows * 32",
       {lost_tail, lost_first, one_short, one_too_far, unguarded_tile, short_shuffle, unset_output,
        cached_value, narrow_sum, wrong_stride}},
      {"gemm",
       "products.cu",
       "c",
       "m: 250, n: 260, k: 1027",
       "a: {type: T, length: m * k}, b: {type: T, length: k * n}, c: {type: T, length: m * n, role: output}",
       "arguments: [a, b, c, m, n, k], items: m * n",
       "arguments: [a, b, c, m, n, k, bug], grid: 'ceil_div(m, 16) * ceil_div(n, 16)'",
       {lost_tail, lost_first, one_short, one_too_far, unguarded_tile, missing_barrier,
        missing_second_barrier, unset_shared, unset_output, narrow_sum, wrong_stride, swapped, wrong_edge}},
      {"sparse",
       "products.cu",
       "y",
       "rows: 3000, width: 201",
       "values: {type: T, length: rows * width}, places: {type: int, length: rows * width, fill: {from: 0, "
       "to: rows - 1}}, "
       "used: {type: int, length: rows, fill: {from: 0, to: width}}, x: {type: T, length: rows}, y: {type: "
       "T, length: rows, role: output}",
       "arguments: [values, places, used, x, y, rows, width], items: rows, block: 32",
       "arguments: [values, places, used, x, y, rows, width, bug], items: rows * 32",
       {lost_tail, lost_first, one_short, one_too_far, short_shuffle, unset_output, cached_value, narrow_sum,
        wrong_stride, wrong_index}},
      {"attention",
       "products.cu",
       "out",
       "heads: 4, tokens: 500",
       "q: &part {type: T, length: heads * tokens * 64, fill: {from: -2, to: 2}}, k: *part, v: *part, "
       "out: {type: T, length: heads * tokens * 64, role: output}",
       "arguments: [q, k, v, out, tokens], grid: heads * tokens, block: 64, shared: 4 * tokens",
       "arguments: [q, k, v, out, tokens, bug], grid: heads * tokens, block: 64",
       {lost_tail, lost_first, one_short, one_too_far, unguarded_tile, missing_barrier, short_shuffle,
        lost_warp, unset_shared, narrow_sum, wrong_stride, wrong_scale, wrong_edge, zero_maximum, no_shift,
        no_rescaling}},
      {"stencil",
       "products.cu",
       "out",
       "width: 701, height: 650",
       "in: {type: T, length: width * height}, weights: {type: T, length: 9}, out: {type: T, length: width * "
       "height, role: output}",
       "arguments: [in, weights, out, width, height], items: width * height",
       "arguments: [in, weights, out, width, height, bug], grid: 'ceil_div(width, 16) * ceil_div(height, "
       "16)'",
       {lost_tail, lost_first, one_short, one_too_far, unguarded_tile, missing_barrier, unset_shared,
        cached_value, wrong_stride, swapped, lost_term, wrong_edge}},
  };
  return all;
}

// A sweep of all jobs in both types. Each bug is a problem of its own, which its variant therefore wins.
inline std::string planted_sweep(bool with_bugs, const std::string& seeds) {
  std::string yaml = "measure: {transfers: false, samples: 15}\nsweeps:\n";
  for (const PlantedJob& job : planted_jobs()) {
    std::string bugs = "0";
    for (const planted::Bug bug : job.bugs) bugs += with_bugs ? fmt::format(", {}", int{bug}) : "";
    yaml += fmt::format(R"(  - plugin:
      name: {0}
      source: '{1}/tests/benchmarks/planted/{2}'
      parameters: {{T: float, bug: 0, {3}}}
      buffers: {{{4}}}
      variants:
        plain: {{kernel: plain_{0}<T>, {5}}}
        tuned: {{kernel: {0}<T>, {6}}}
      reference: plain
    axes: {{variant: tuned, T: [float, bfloat16], bug: [{7}], seed: {8}}}
)",
                        job.name, SOURCE_FOLDER, job.source, job.parameters, job.buffers, job.plain,
                        job.tuned, bugs, seeds);
  }
  return yaml;
}

}  // namespace warpsweep::test
