description: Which tile, padding and block turn a matrix fastest?
plugin: transpose.cu
axes:
  variant: [naive, tiled]
  define.TILE: [16, 32, 64]
  define.PAD: [0, 1]
  block.x: [16, 32, 64]
  block.y: [2, 4, 8, 16]
require:
  - block.x == define.TILE
  - 64 <= threads <= 1024
measure: {transfers: false}
