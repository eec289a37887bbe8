# The keys that version 1.2 adds to sweep files. shapes.yaml, functions.yaml and recording/ have the others.
description: What version 1.2 adds.
measure: {precision: 5%, max_time: 20ms}
sweeps:
  - plugin:
      name: launches
      source: kernels.cu
      parameters: {rows: 16}
      buffers:
        x: {type: float, shape: [rows + 1, 64], fill: {mean: 1, deviation: 0.5}}
        y: {type: float, shape: [rows, "shape(x, 1)"], role: output, tolerance: torch}
      variants:
        baseline: {kernel: scale, arguments: [x + 64, y, length(y)], items: length(y)}
        in_order: {kernel: scale_job, arguments: [[x + 64, [0, length(y)], 2], y], grid: multiprocessors}
        by_name: {kernel: scale_job, arguments: [{x: x + 64, range: {y: length(y)}, gain: 2}, y], grid: 4, cluster: 2}
        by_bytes: {kernel: scale_job, arguments: [{0: x + 64, 12: length(y), 16: 2.0}, y], grid: 4, dependent: true}
        together: {kernel: scale_together, arguments: [x + 64, y, length(y)], grid: 4, cooperative: true}
        mapped:
          kernel: scale_beside_map
          arguments:
            - tensor_map: x
              box: [8, 32]
              shape: [rows, 64]
              strides: [64, 1]
              element_strides: [2, 1]
              swizzle: 128
              interleave: 0
              l2_promotion: 64
              oob_fill: nan
              type: tf32
            - x + 64
            - y
            - length(y)
          items: length(y)
          block: 128
      reference: baseline
    compile: {compiler: nvcc, commands: compile_commands.json}
    axes: {flags: [-O3, --use_fast_math]}
  - plugin:
      name: unordered
      source: kernels.cu
      buffers:
        x: {type: int, length: 1000}
        kept: {type: int, length: 1000, role: in-out, fill: 0, tolerance: automatic}
        count: {type: int, length: 1, role: in-out, fill: 0, symbol: kept_count}
      variants:
        baseline: {kernel: keep_even<false>, arguments: [x, kept, 1000], items: 1000, any_order: [kept]}
        backwards: {kernel: keep_even<true>, arguments: [x, kept, 1000], items: 1000, any_order: [kept]}
      reference: baseline
    measure: {timing: single, audit: false}
  - plugin: tolerant.cu
    axes: {variant: [gpu, cpu]}
    measure: {timing: sustained}
