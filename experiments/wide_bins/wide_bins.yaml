description: Up to how many bins does a histogram gain from shared memory?
plugin:
  source: wide_bins.cu
  parameters: {size: 2^26, bins: 2^14}
  buffers:
    samples: {type: uint16_t, length: size, fill: {from: 0, to: bins - 1}}
    counts: {type: unsigned, length: bins, role: in-out, fill: 0}  # The kernels add to it.
  variants:
    baseline:
      kernel: count_global
      arguments: [samples, counts, size]
      items: size
    privatised:
      kernel: count_shared
      tuning: {blocks: 128}
      arguments: [samples, counts, size, bins]
      block: 1024
      grid: blocks
      shared: bins * sizeof(unsigned)  # 64 KiB by default. More than the GPU has gives a skipped row.
  reference: baseline
axes:
  bins: [2^12, 2^14, 2^15]
  blocks: [128, 256, 512]
measure: {transfers: false}
