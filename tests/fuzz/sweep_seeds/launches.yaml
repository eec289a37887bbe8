plugin:
  source: scale.cu
  parameters: {rows: 64, columns: 256, T: float}
  buffers:
    x: {type: T, shape: [rows, columns], fill: {mean: 0, deviation: 3}}
    y: {type: float, shape: ["shape(x, 1)"], role: output}
  variants:
    members:
      kernel: scale_job<multiprocessors>
      arguments: [{x: x + 8, range: [0, rows], scale: 2.0}, null]
      grid: 2 * multiprocessors
      cooperative: true
      any_order: [y]
    mapped:
      kernel: scale_map
      tuning: {B: 8}
      arguments: [{tensor_map: x + 64, shape: [2, 16, 32], strides: [32, columns, 1], box: [1, B, 32], element_strides: [1, 2, 1],
                   swizzle: 128, interleave: 0, l2_promotion: 64, oob_fill: nan, type: tf32}, y]
      grid: [4, 2]
      cluster: [2, 1]
      dependent: true
  reference: members
compile: {compiler: nvcc, flags: [-DNDEBUG]}
axes: {flags: ["", -maxrregcount=64, [--use_fast_math, -lineinfo]], B: [8, 16]}
