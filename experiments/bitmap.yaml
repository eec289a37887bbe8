description: >
  What does one pass save over a launch for each step as a scan gets more operands, and which block suits the
  single steps?
plugin: bitmap
measure: {transfers: false, max_time: 200ms}
axes: {size: 2^30}
sweeps:
  - axes: {op: scan, operands: [2, 4, 8, 16], block: [256, 1024]}
  - axes: {op: [and, not, andnot], block: {from: 32, to: 1024, times: 2}}
