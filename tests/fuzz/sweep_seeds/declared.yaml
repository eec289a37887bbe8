plugin:
  name: own
  source: scale.cu
  parameters: {size: 64, T: float, alpha: 0.5}
  operations: 2 * size
  buffers:
    x: {type: T, length: "max(size, 1)", fill: {from: 0, to: alpha}, symbol: table}
    y: {type: float2, length: length(x) / 2, role: in-out, fill: 0, tolerance: {relative: 1%}}
    s: {type: float, length: N * threads, role: scratch}
  variants:
    one:
      kernel: scale<T, N>
      tuning: {N: 2, B: true}
      arguments: [x, y, size * B]
      block: 32x8
      items: [size]
      items_per_block: N * block.x
      defines: {TILE: sizeof(T)}
    two:
      tuning: {N: 4}
      launches:
        - {kernel: scale, arguments: [x, s, N], block: [N, 2], grid: "ceil_div(size, N)", shared: 1Ki}
        - {kernel: scale, arguments: [s, null, 1], items: 1}
  reference: one
axes: {T: [float, half], N: [1, 2]}
require: sizeof(T) * N < 8
