plugin:
  extends: toy
  source: scale.cu
  variants:
    own: {kernel: scale, arguments: [null, null, n * tx], grid: define.Tile}
axes: {define.Tile: [1, 2], tx: [1, 2]}
