description: >
  From how many values does meeting in the middle beat trying every subset, and the GPU the CPU? And should a
  table of all sums be written straight to the host?
plugin: subset_sum
measure: {max_time: 200ms}
axes: {instance: random}
sweeps:
  - axes: {variant: [baseline, tuned, cub, cpu], size: {from: 12, to: 52, step: 8}}
    exclude: [{variant: baseline, size: {from: 36, to: 52}}]
  - axes: {task: table, variant: [baseline, tuned, cpu], size: [16, 21, 26], memory: [global, pinned, zero-copy]}
