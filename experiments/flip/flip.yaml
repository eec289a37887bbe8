description: Which tile turns a matrix fastest, in single and in half precision?
plugin:
  name: flip
  source: flip.cu
  parameters: {rows: 8192, columns: 8192, T: float}  # They define the problem. Each is an axis, with this default.
  buffers:
    in: {type: T, length: rows * columns}
    out: {type: T, length: rows * columns, role: output}
  variants:
    baseline:
      kernel: flip_elements<T>
      arguments: [in, out, rows, columns]
      block: 32x8                     # A default, which the block axis replaces.
      items: [columns, rows]          # The grid covers these. Each thread takes one item.
    tiled:
      kernel: flip_tiles<T, TILE>
      tuning: {TILE: 32, ROWS: 8}     # Axes of this variant that leave the answer alone.
      arguments: [in, out, rows, columns]
      block: [TILE, ROWS]             # It is computed, so the block axis does not apply.
      items: [columns, rows]
      items_per_block: [TILE, TILE]
  reference: baseline
axes:
  T: [float, __half]
  TILE: [16, 32, 64]
  ROWS: [4, 8]
  define.PAD: [0, 1]                  # A macro of the source.
measure: {transfers: false}
