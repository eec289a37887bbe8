# bell.npy is numpy.random.default_rng(1).normal(32768, 2048, 4096).astype("uint16").
description: What do counts in shared memory save when a few bins get most samples?
plugin: histogram.cu
axes:
  data: bell.npy
  size: 2^26
  bins: [16, 256, 4096]
  block: [256, 1024]
measure: {transfers: false, max_time: 300ms}
