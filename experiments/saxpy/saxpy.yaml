description: How much does a warm L2 give, and up to which size?
plugin: saxpy.cu
axes:
  size: {from: 2^18, to: 2^26, times: 4}
  cache: [cold, warm]
measure: {transfers: false}
