description: How many items should a thread of a dot product take?
plugin:
  source: dot.cu
  parameters: {size: 2^26, T: float}
  operations: 2 * size
  buffers:
    x: {type: T, length: size}
    y: {type: T, length: size}
    result: {type: T, length: 1, role: output}
    parts:
      type: T
      role: scratch
      length: ceil_div(size, block.x * ITEMS)
  variants:
    two_pass:
      tuning: {ITEMS: 1}
      launches:
        - kernel: multiply_parts<T, ITEMS>
          arguments: [x, y, parts, size]
          grid: length(parts)
        - kernel: add_parts<T>
          arguments: [parts, result, length(parts)]
          block: 1024  # A launch with a block of its own does not follow the block axis.
          grid: 1
  reference: two_pass
axes:
  T: [float, double]
  ITEMS: [1, 4, 16]
  block: [256, 1024]
require: threads % 32 == 0
measure: {transfers: false}
