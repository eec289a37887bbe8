description: >
  A search reads its text once and writes little. When does zero-copy then beat an upload, and how does the
  kernel's time grow with the number of matches?
plugin: string_match
measure: {max_time: 200ms}
sweeps:
  - axes:
      variant: [baseline, tuned, cub, cpu]
      size: {from: 64KiB, to: 256MiB, times: 16}
      memory: [global, pinned, zero-copy]
  - axes: {size: 256MiB, pattern: itom, planted: [0, 100, 1000, 10000, 100000]}
    measure: {transfers: false}
