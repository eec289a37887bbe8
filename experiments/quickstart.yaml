description: A first look at the kernel families, in a few seconds.
measure: {max_time: 200ms}
axes:
  variant: [baseline, tuned, cpu]
  memory: [global, pinned, zero-copy]
sweeps:
  - plugin: array_sum
    axes: {size: [2^16, 2^20, 2^24]}
