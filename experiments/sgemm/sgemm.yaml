description: Which of 4,544 tilings of an SGEMM is fastest? A search finds out in 150 tries.
plugin:
  source: sgemm.cu
  parameters: {size: 2048}
  operations: 2 * size^3
  buffers:
    a: {type: float, length: size^2}
    b: {type: float, length: size^2}
    c: {type: float, length: size^2, role: output}
  variants:
    baseline:
      kernel: multiply_plainly
      arguments: [a, b, c, size, size, size]
      block: 32x8
      items: [size, size]
    tiled:
      kernel: multiply_tiles<BM, BN, BK, TM, TN, WIDTH, PAD, UNROLL, PREFETCH>
      tuning: {BM: 64, BN: 64, BK: 8, TM: 4, TN: 4, WIDTH: 1, PAD: 0, UNROLL: 2, PREFETCH: false}
      arguments: [a, b, c, size]
      block: [BM / TM * (BN / TN)]
      grid: [size / BN, size / BM]
  reference: baseline
axes:
  BM: [32, 64, 128, 256]
  BN: [32, 64, 128, 256]
  BK: [8, 16, 32]
  TM: [2, 4, 8]
  TN: [2, 4, 8]
  WIDTH: [1, 4]
  PAD: [0, 4]
  UNROLL: [2, 8]
  PREFETCH: [false, true]
require:
  - size % BM == 0 and size % BN == 0
  - 128 <= BM / TM * (BN / TN) <= 1024       # The threads of a block.
  - 4 * BK * (BM + PAD + BN) <= 48 * 1024    # Its shared memory.
measure: {transfers: false}
search: {points: 150}
