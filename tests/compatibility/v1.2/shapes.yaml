# The budget covers each problem's whole space, so every run has the same points.
plugin:
  name: items
  source: kernels.cu
  parameters: {n: 128}
  buffers:
    x: {type: float, length: n}
    y: {type: float, length: n, role: output}
  variants:
    baseline: {kernel: scale, arguments: [x, y, n], items: n}
    items: {kernel: scale_items<ITEMS>, tuning: {ITEMS: 1}, arguments: [x, y], block: 64, grid: n / (64 * ITEMS)}
  reference: baseline
problems: shapes.csv
axes: {variant: items, ITEMS: [1, 2, 4]}
require: n % (64 * ITEMS) == 0
measure: {precision: 5%, max_time: 20ms, transfers: false}
search: {points: 3, cover: 2}
