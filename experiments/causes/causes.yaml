description: Why is each baseline slower? Run this, and then `warpsweep explain` on it.
x-job: &job
  source: causes.cu
  parameters: {size: 2^24} # A multiple of 1024.
  buffers:
    in: {type: uint32, length: size}
    out: {type: uint32, length: size, role: output}
  reference: baseline
measure: {transfers: false, max_time: 200ms}
sweeps:
  - plugin:
      <<: *job
      name: coalescing
      variants:
        baseline: {kernel: triple<true>, arguments: [in, out, size], items: size}
        mended: {kernel: triple<false>, arguments: [in, out, size], items: size}
  - plugin:
      <<: *job
      name: banks
      variants:
        baseline: {kernel: weigh_rows<0>, arguments: [in, out], block: 1024, items: size}
        mended: {kernel: weigh_rows<1>, arguments: [in, out], block: 1024, items: size}
  - plugin:
      <<: *job
      name: registers
      variants:
        baseline: {kernel: stir<1024>, arguments: [in, out, 8], items: size}
        mended: {kernel: stir<256>, arguments: [in, out, 8], items: size}
  - plugin:
      <<: *job
      name: grid
      variants:
        baseline: {kernel: triple_in_strides, arguments: [in, out, size], grid: 16}
        mended: {kernel: triple_in_strides, arguments: [in, out, size], grid: 8192}
  - plugin:
      <<: *job
      name: branches
      variants:
        baseline: {kernel: hash_every_fourth<false>, arguments: [in, out, 200], block: 512, items: size}
        mended: {kernel: hash_every_fourth<true>, arguments: [in, out, 200], block: 512, items: size}
  - plugin:
      <<: *job
      name: powers
      variants:
        baseline: {kernel: power<false>, arguments: [in, out, 9], items: size}
        mended: {kernel: power<true>, arguments: [in, out, 9], items: size}
  - plugin:
      <<: *job
      name: atomics
      buffers:
        in: {type: uint32, length: size}
        counts: {type: uint32, length: 16, role: in-out, fill: 0}
      variants:
        baseline: {kernel: count_endings<false>, arguments: [in, counts, size], grid: 8192}
        mended: {kernel: count_endings<true>, arguments: [in, counts, size], grid: 8192}
  - plugin:
      <<: *job
      name: literals
      variants:
        baseline: {kernel: settle<double>, arguments: [in, out, 32], items: size}
        mended: {kernel: settle<float>, arguments: [in, out, 32], items: size}
  - plugin:
      <<: *job
      name: waves
      variants: # An SM of 2,048 threads holds eight blocks, and one of 1,536 holds six.
        baseline: {kernel: triple_in_strides, arguments: [in, out, size], grid: 8 * multiprocessors + 8}
        mended: {kernel: triple_in_strides, arguments: [in, out, size], grid: 48 * multiprocessors}
  - plugin:
      <<: *job
      name: widths
      variants:
        baseline: {kernel: triple<false>, arguments: [in, out, size], items: size}
        mended: {kernel: triple_fours, arguments: [in, out], items: size / 4}
  - plugin:
      <<: *job
      name: twins
      variants:
        baseline: {kernel: triple<false>, arguments: [in, out, size], items: size}
        twin: {kernel: triple<false>, arguments: [in, out, size], items: size}
