description: The layers of layers.yaml, with the SGEMM's work shared out evenly among the SMs. Which four tilings serve them?
plugin:
  source: stream_k.cu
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
    shares:
      tuning: {BM: 16, BN: 64, BK: 16, TM: 4, TN: 4, BLOCKS: 8}
      launches:
        - kernel: clear
          arguments: [c, m * n / 4]
          block: 256
          items: m * n / 4
        - kernel: multiply_shares<BM, BN, BK, TM, TN, BLOCKS>
          arguments: [a, b, c, m, n, k]
          block: [BM / TM * (BN / TN)]
          grid: multiprocessors * BLOCKS
  reference: baseline
problems: layers.csv
axes:
  BM: [16, 32, 64, 128]
  BN: [32, 64, 128]
  BK: [8, 16, 32]
  TM: [4, 8]
  TN: [4, 8]
  BLOCKS: [1, 2, 3, 4, 6, 8]
require:
  - m % BM == 0 and n % BN == 0 and k % BK == 0
  - 256 <= BLOCKS * BM / TM * (BN / TN) <= 512   # The threads of an SM, each with at least 128 registers.
  - TM >= TN
# Atomics make the times vary by about 1%, and the default precision would take some 40 samples a point.
measure: {transfers: false, samples: 5}
search: {points: 20, cover: 4}
