description: How do block and memory mode change the time?
plugin: my_plugin.cu
axes:
  size: [2^16, 2^22]
  block: [128, 256, 1024]
  memory: [global, pinned, zero-copy]
measure: {max_time: 200ms}
