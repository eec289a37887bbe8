# sum_rows(Rows)
# Recorded from launch 1 in ./application.
plugin:
  name: sum_rows
  buffers:
    arg1_0: {type: uint8_t, length: 32, fill: arg1_0.bin, pointers: {arg1_0_data: arg1_0.to.arg1_0_data.bin, arg1_0_data_2: arg1_0.to.arg1_0_data_2.bin, arg1_0_data_3: arg1_0.to.arg1_0_data_3.bin}}
    arg1_8: {type: float, length: 128, role: in-out, fill: arg1_8.bin}  # Its type is guessed from its data.
    taps: {type: uint8_t, length: 8, fill: taps.bin, symbol: taps}
    bias: {type: uint8_t, length: 8, fill: bias.bin, symbol: bias, pointers: {bias_data: bias.to.bias_data.bin}}
    arg1_0_data: {type: float, length: 128, fill: arg1_0_data.bin}  # Its type is guessed from its data.
    arg1_0_data_2: {type: float, length: 256, fill: arg1_0_data_2.bin}  # Its type is guessed from its data.
    arg1_0_data_3: {type: float, length: 128, fill: arg1_0_data_3.bin}  # Its type is guessed from its data.
    bias_data: {type: float, length: 128, fill: bias_data.bin}  # Its type is guessed from its data.
  variants:
    baseline:  # The application's own machine code.
      binary: kernel.cubin
      kernel: sum_rows
      arguments: [{0: arg1_0, 8: arg1_8, 16: 4, 20: 32590, 28: 1.625, 32: 36773119, 36: 32764}]
      block: 128
      items: 128
  reference:  # What the application computed.
    arg1_8: arg1_8.expected.bin
measure: {transfers: false}  # The application had the data on the GPU already.
