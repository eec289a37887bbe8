description: Which four tilings of an SGEMM serve the layers of small language models, at 16 to 1,024 tokens?
plugin:
  name: layers
  source: sgemm.cu
  parameters: {m: 128, n: 768, k: 768}
  operations: 2 * m * n * k
  buffers:
    a: {type: float, shape: [m, k]}
    b: {type: float, shape: [k, n]}
    c: {type: float, shape: [m, n], role: output}
  variants:
    baseline:
      kernel: multiply_plainly
      arguments: [a, b, c, m, n, k]
      block: 32x8
      items: [n, m]
    tiled:
      kernel: multiply_rectangles<BM, BN, BK, TM, TN>
      tuning: {BM: 16, BN: 64, BK: 16, TM: 2, TN: 4}
      arguments: [a, b, c, n, k]
      block: [BM / TM * (BN / TN)]
      grid: [n / BN, m / BM]
  reference: baseline
problems: layers.csv
axes:
  BM: [16, 32, 64, 128]
  BN: [32, 64, 128]
  BK: [8, 16, 32]
  TM: [2, 4, 8]
  TN: [2, 4, 8]
require:
  - m % BM == 0 and n % BN == 0 and k % BK == 0
  - 64 <= BM / TM * (BN / TN) <= 1024   # The threads of a block.
measure: {transfers: false}
search: {points: 20, cover: 4}
