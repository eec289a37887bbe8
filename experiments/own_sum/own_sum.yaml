description: Does my kernel keep up with CUB's?
plugin:
  extends: array_sum
  source: own_sum.cu
  variants:
    own:
      kernel: add_items<ITEMS>
      tuning: {ITEMS: 4}
      arguments: [a, b, c, size]
      items: size
      items_per_block: block.x * ITEMS
axes:
  variant: [baseline, cub, own]
  size: 2^26
  ITEMS: [1, 2, 4, 8]
measure: {transfers: false}
