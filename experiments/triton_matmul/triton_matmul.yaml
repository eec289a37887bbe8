description: 64 configurations of a matrix product in Triton, against cuBLAS.
plugin:
  python: triton_matmul.py
  parameters: {n: 4096}
  buffers:
    a: {type: half, shape: [n, n]}
    b: {type: half, shape: [n, n]}
    c: {type: half, shape: [n, n], role: output}
  operations: 2 * n^3
  variants:
    baseline: {function: library, arguments: [a, b], returns: c}
    triton:
      function: tiled
      arguments: [a, b, c]
      tuning: {height: 128, width: 256, depth: 64, num_warps: 8, num_stages: 3}
  reference: baseline
axes:
  height: [64, 128]
  width: [128, 256]
  depth: [32, 64]
  num_warps: [4, 8]
  num_stages: [2, 3, 4, 5]
search: {points: 65}
measure: {transfers: false}
