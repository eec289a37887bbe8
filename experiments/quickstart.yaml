description: A first look at the five kernel families, in a few seconds.
measure: {max_time: 100ms}
axes:
  variant: [baseline, tuned, cpu]
  memory: [global, pinned, zero-copy]
sweeps:
  - plugin: array_sum
    axes: {size: [2^16, 2^20, 2^24]}
  - plugin: bitmap
    axes: {op: scan, size: 2^26}
  - plugin: string_match
    axes: {size: 16MiB, pattern: ipsum}
  - plugin: mangle
    axes: {size: 16MiB}
  - plugin: subset_sum
    axes: {instance: random, size: 24}
