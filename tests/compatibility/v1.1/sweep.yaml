# Every key that version 1.1 adds to sweep files, other than `search`.
description: What version 1.1 adds.
measure: {precision: 5%, max_time: 20ms}
sweeps:
  - plugin:
      name: declared
      source: kernels.cu
      parameters: {n: 4099, T: float, gain: 1.5, negate: true, table: {file: table.txt}}
      operations: 2 * n
      divide: n
      buffers:
        x: {type: T, length: n, fill: {from: 0, to: 2}}
        letters: {type: uint8, fill: table, symbol: letters}
        y: {type: T, length: n, role: output, tolerance: {absolute: 0, relative: 1e-6}}
        total: {type: unsigned, length: 1, role: in-out, fill: 0}
        staged: {type: T, length: length(x), role: scratch}
      variants:
        baseline:
          launches:
            - {kernel: "scale<T, 1>", arguments: [x, y, gain, negate, n], items: n, defines: {BIAS: 3}}
            - &count {kernel: count, arguments: [total, null, n], block: 1, grid: 1}
        in_steps:
          tuning: {ITEMS: 2}
          launches:
            - kernel: scale<T, ITEMS>
              arguments: [x, staged, gain, negate, n]
              items: n
              items_per_block: block.x * ITEMS
              defines: {BIAS: 3}
            - {kernel: copy<T>, arguments: [staged, y, n], grid: "ceil_div(n, threads)", shared: threads * sizeof(double)}
            - *count
      reference: baseline
    axes: {T: [float, float64], ITEMS: [1, 4, 8], block: [64, 512], memory: [global, pipelined], chunks: 3}
    require: ["64 <= threads <= min(128, max(64, 2^7))", "ITEMS**2 < 64"]
  - plugin:
      name: from_file
      source: kernels.cu
      buffers:
        in: {type: uint8, fill: table.txt}
        out: {type: uint8, role: output}
      variants:
        copy: {kernel: copy<unsigned char>, arguments: [in, out, length(in)], items: length(in), shared: 8 * threads}
      reference: {out: table.txt}
    axes: {cache: clean}
  - plugin:
      extends: array_sum
      source: kernels.cu
      variants:
        add: {arguments: [a, b, c, size], grid: 16}
    axes: {variant: [baseline, add], size: 2^22}
    measure: {transfers: false, counters: [dram__bytes_read.sum]}
  - plugin: array_sum
    axes: {variant: tuned, size: 2^20}
    measure: {transfers: false, energy: true}
  - plugin: added.cu
    axes: {variant: [gpu, cpu], memory: [pinned, pipelined], chunks: 2}
