# Every key of `search`. Each budget covers its whole space, so every run has the same points.
plugin: array_sum
measure: {precision: 5%, max_time: 20ms}
axes: {variant: [baseline, tuned], block: [64, 256]}
sweeps:
  - {axes: {size: 2^10}, search: 4}
  - {axes: {size: 2^20, memory: [pinned, zero-copy]}, search: {points: 8, time: 5min, seed: 2, minimize: total}}
