# Every key of a version 1 sweep file, and every parameter of the five families.
description: What version 1 promises.
x-small: &small {size: [2^10, 1_500]}
measure: {precision: 5%, max_time: 20ms, timeout: 1min}
sweeps:
  - &own
    plugin: promised.cu
    compile: {flags: [-I., -O1], libraries: [m]}
    axes:
      <<: *small
      variant: [alone, together, cpu]
      block: [64, 32x2, [32, 2, 2]]
      memory: [global, Pinned, zero_copy]
      memory.sums: global
      waves: {from: 1, to: 4, times: 4}
    require: ["threads <= 64 or waves == 4", "not (size > 1Ki and memory != 'global')"]
    exclude: [{memory: zero-copy, block: [32x2, 32x2x2]}]
  - <<: *own
    axes: {variant: [together, cpu], size: 1KiB, outcome: [judged, unchecked, wrong, failed, skipped]}
    require: []
    exclude: []
    measure: {samples: 7, transfers: false}
  - plugin: promised.cu
    compile: {flags: [-I., -O1], libraries: [m]}
    axes:
      variant: [together, cpu]
      block.x: 32
      block.y: {from: 1, to: 3, step: 2}
      block.z: 1
      cache: [cold, warm]
      seed: 7
      text_file: words.txt
      weights: words.txt
      letter: [t, "="]
      gain: [1/4, 2]
      terms: [[3, -4], [5]]
      sign: minus
      define.OFFSET: 3
      define.UNROLL: 2
    zip: [[letter, gain, terms]]
  - plugin: array_sum
    axes: {variant: [baseline, grid2d, tuned, cub, cpu], size: 1e3, fill: [random, cyclic], width: 100}
  - plugin: array_sum
    axes: {variant: cpu, size: {from: 1, to: 2^16}}
    sample: {count: 4, seed: 3}
  - plugin: bitmap
    axes: {variant: [baseline, tuned, cub, cpu], size: 0x1001, op: scan, density: 75%, operands: 3}
  - plugin: bitmap
    axes: {variant: cpu, size: 100, op: [and, or, xor, copy, not, andnot]}
  - plugin: string_match
    axes: {variant: [baseline, tuned, cub, cpu], size: 64 kB, pattern: the, planted: 50}
  - plugin: string_match
    axes: {variant: cpu, size: 5000, corpus: [dna, random, repeat], pattern_hex: "41"}
  - plugin: mangle
    axes: {variant: [baseline, tuned, cpu], text: "no, 010", key: 3}
  - plugin: subset_sum
    axes: {variant: [baseline, tuned, cub, cpu], task: [search, table], values: [3, -1, 8], target: 7}
  - plugin: subset_sum
    axes: {variant: cpu, instance: [sequence, random], size: 12}
  # What they do when nothing is said.
  - {plugin: array_sum}
  - {plugin: bitmap}
  - {plugin: string_match}
  - {plugin: mangle}
  - {plugin: subset_sum}
