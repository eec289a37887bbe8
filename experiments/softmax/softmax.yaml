description: A softmax over each row, in CUDA and in Triton, against eager PyTorch and torch.compile.
plugin:
  source: softmax.cu
  python: softmax.py
  parameters: {rows: 4096, columns: 4096, T: bfloat16}
  buffers:
    x: {type: T, shape: [rows, columns], fill: {mean: 0, deviation: 3}}
    y: {type: T, shape: [rows, columns], role: output}
  variants:
    baseline: {function: eager, arguments: [x], returns: y}
    compiled: {function: compiled, arguments: [x], returns: y}
    triton: {function: fused, arguments: [x, y], tuning: {per_thread: 16}}
    cuda:
      kernel: softmax<T, columns, block.x, block.y>
      arguments: [x, y, rows]
      block: ["min(1024, 32 * ceil_div(columns, 32 * per_thread))", "min(8, ceil_div(64 * per_thread, columns))"]
      grid: ceil_div(rows, block.y)
      tuning: {per_thread: 16}
  reference: baseline
axes:
  rows: [32768, 16384, 16384, 8192, 8192, 4096, 4096, 2048, 1024, 64]
  columns: [256, 512, 1000, 1024, 2048, 4096, 8192, 16384, 32768, 32768]
  T: [float, bfloat16]
  per_thread: [16, 32]
zip: [[rows, columns]]
measure: {transfers: false}
