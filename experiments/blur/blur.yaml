description: Which block, and how many rows a thread, convolve an image fastest?
x-macros: &macros {RADIUS: radius, BLOCK_X: block.x, BLOCK_Y: block.y, ROWS: 1}
plugin:
  source: blur.cu
  parameters: {width: 4096, height: 4096, radius: 3}
  operations: 2 * width * height * (2 * radius + 1)^2
  buffers:
    filter: {type: float, length: (2 * radius + 1)^2, fill: {from: 0, to: 1}, symbol: weights}
    in: {type: float, length: width * height}
    out: {type: float, length: width * height, role: output}
  variants:
    baseline:
      kernel: blur_direct
      defines: *macros
      arguments: [in, out, width, height]
      block: 32x8
      items: [width, height]
    tiled:
      kernel: blur_tiled
      tuning: {rows: 4}
      defines: {<<: *macros, ROWS: rows}
      arguments: [in, out, width, height]
      block: 32x8
      items: [width, height]
      items_per_block: [block.x, block.y * rows]
  reference: baseline
axes:
  block: [32x4, 32x8, 64x4]
  rows: [1, 4, 8]
measure: {transfers: false}
