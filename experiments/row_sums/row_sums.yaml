description: Do TMA and clusters help to sum a few long rows? It needs a Hopper GPU, or a later one.
plugin:
  source: row_sums.cu
  parameters: {rows: 512, columns: 2^17}
  buffers:
    a: {type: float, shape: [rows, columns], fill: {mean: 1, deviation: 3}}
    sums: {type: float, length: rows, role: output}
  variants:
    baseline:
      kernel: plain_sums
      arguments: [{values: a, rows: rows, columns: columns}, sums]  # A struct by value.
      items: 32 * rows
    tiled:
      kernel: tiled_sums<ROWS, WIDTH>
      tuning: {ROWS: 8, WIDTH: 256, BLOCKS: 4}
      arguments: [{tensor_map: a, box: [ROWS, WIDTH]}, sums, rows, columns]
      block: [32, ROWS]
      grid: [BLOCKS, "ceil_div(rows, ROWS)"]
      cluster: BLOCKS
  reference: baseline
axes:
  ROWS: [2, 4, 8]
  WIDTH: [128, 256]
  BLOCKS: [1, 4, 8]
measure: {transfers: false}
