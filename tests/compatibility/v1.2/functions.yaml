plugin:
  python: functions.py
  parameters: {n: 1000}
  buffers:
    x: {type: float, length: n, fill: {function: steps}}
    y: {type: float, length: n, role: output}
  variants:
    baseline: {function: doubled, arguments: [x], returns: y, arrays: numpy}
    returned: {function: doubled, arguments: [x], returns: y}
    written: {function: add_into, arguments: [x, y], tuning: {turns: 2}, arrays: torch}
  reference: baseline
measure: {precision: 5%, max_time: 20ms}
