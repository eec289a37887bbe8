description: How near does a short WMMA kernel come to cuBLAS, and with which tile?
plugin: half_gemm.cu
compile: {libraries: [cublas]}
axes:
  m: [1000, 4096]
  n: [1003, 4096]
  k: [517, 4096]
  define.WARPS: [2, 4]
  define.FRAGMENTS: [2, 4]
zip: [[m, n, k]]
require: ["define.WARPS * define.FRAGMENTS <= 8"]
measure: {transfers: false, max_time: 300ms}
