plugin: toy.cu
x-base: &base {size: [1Ki, 2^4 + 1, 0x10], alpha: {from: 0.1, to: 0.3, step: 0.1}}
axes:
  <<: *base
  variant: [flat, tiled, cpu]
  block: [32, 8x4, [4, 2], {from: 1, to: 4, times: 2}]
  values: [[1, -2], [{from: 1, to: 3}]]
  define.TILE: [1, float]
require: ["1 < n <= size and not memory == 'pinned' or block != '8x4'"]
measure: {precision: 1%, max_time: 5ms, transfers: no}
compile: {flags: [-O2]}
sweeps:
  - {axes: {n: [2, 3], tx: [1, 2], mode: zero-fill}, zip: [[n, tx]], exclude: [{block: 32, depth: 1}]}
  - {axes: {pattern: null, memory.a: pinned}, sample: {count: 3, seed: 1}}
