description: >
  A gather reads its input twice. Does that ruin zero-copy, and how far apart may the two reads lie before L2
  stops hiding the second?
plugin: mangle
measure: {max_time: 200ms}
sweeps:
  - axes: {variant: [baseline, tuned, cpu], size: [1MiB, 16MiB], memory: [global, pinned, zero-copy]}
  - axes: {size: 256MiB, key: {from: 2^10, to: 2^26, times: 16}, block: [128, 256, 512]}
    measure: {transfers: false}
