description: >
  From which size does it pay to overlap the copies, or to let the kernel read host memory, and how much do the
  width of the accesses and the shape of the block matter?
plugin: array_sum
axes:
  variant: [baseline, grid2d, tuned, cub, cpu]
  size: {from: 2^12, to: 2^28, times: 16}
  block: [128, 256, 1024, 32x8, 128x8]
  memory: [global, pinned, zero-copy, pipelined]
measure: {max_time: 500ms}
