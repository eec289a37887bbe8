description: >
  When do overlapped copies beat both plain copies and zero-copy, and how many chunks do they need? An add receives
  twice as much as it sends back, and a negation just as much.
axes:
  variant: tuned
  memory: [pinned, zero-copy, pipelined]
  chunks: [2, 8, 32, 128]
measure: {max_time: 200ms}
sweeps:
  - plugin: array_sum
    axes: {size: {from: 2^16, to: 2^26, times: 4}}
  - plugin: bitmap
    axes: {op: not, size: {from: 2^21, to: 2^31, times: 4}}
