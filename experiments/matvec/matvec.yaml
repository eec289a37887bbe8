description: How many threads should share a row of a matrix-vector product?
plugin:
  source: matvec.cu
  parameters: {rows: 65536, columns: 2048}
  buffers:
    a: {type: float, length: rows * columns}
    x: {type: float, length: columns}
    y: {type: float, length: rows, role: output}
  variants:
    baseline:
      kernel: thread_per_row
      arguments: [a, x, y, rows, columns]
      items: rows
    lanes:
      kernel: lanes_per_row<LANES, UNROLL>
      tuning: {LANES: 32, UNROLL: 1}
      arguments: [a, x, y, rows, columns]
      items: rows * LANES
  reference: baseline
measure: {transfers: false}
axes:
  LANES: [2, 4, 8, 16, 32]
  UNROLL: [1, 2, 4, 8, 16]
  block: {from: 32, to: 1024, step: 32}
require: threads % 32 == 0
search: {points: 40}
