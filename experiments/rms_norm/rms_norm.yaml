description: How many threads should share a row of an RMS norm? PyTorch has computed the expected values.
plugin:
  source: rms_norm.cu
  parameters:
    data: {file: rms_norm.npz}  # make_data.py writes it, in any size.
  buffers:
    x: {type: bfloat16, fill: data:x}
    weight: {type: bfloat16, fill: data:weight}
    y: {type: bfloat16, role: output}
  variants:
    warp:
      kernel: rms_norm<LANES>
      tuning: {LANES: 32}
      arguments: [x, weight, y, length(x) / length(weight), length(weight) / 2, 1e-6]
      items: LANES * length(x) / length(weight)
  reference: {y: data:y}
axes:
  LANES: [8, 16, 32]
  block: [64, 256]
require: threads % 32 == 0
measure: {transfers: false}
