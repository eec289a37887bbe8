plugin: toy
search: {points: 20, time: 5min, seed: 2, minimize: total}
axes: {size: [1, 2], tx: [4, 8], u: {from: 1, to: 100}, memory: [global, pinned], block: [32, 8x8]}
zip: [size, tx]
require: u % tx == 0
