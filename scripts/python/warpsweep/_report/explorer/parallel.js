// Parallel coordinates. They are made of plain lines, since Plotly's own kind needs WebGL and cannot be
// hovered.
/* global Scale, lineTrace, plain, sampleOf, shortened */
/* exported parallelPlot */

const MOST_LINES = 300;
const HOVER_POINTS = 5;  // Between two axes. Plotly finds only the points of a line.
const PIXELS_A_LETTER = 7.5;
const BANDS = [
  {name: 'winner', holds: (slowdown, place) => place === 1, color: '#000000', width: 2.5},
  {name: 'within 10%', holds: slowdown => slowdown <= 1.1, color: '#7b1fa2', width: 1.3},
  {name: 'within 2×', holds: slowdown => slowdown <= 2, color: '#f0a070', width: 1},
  {name: 'over 2×', holds: slowdown => slowdown > 2, color: '#c8c8c8', width: 1},
  {name: 'not ranked', holds: () => true, color: '#9ec5e0', width: 1},
];

/** The axes, and the labels of their values. */
function frameTraces(scales) {
  const ticks = scales.flatMap((scale, i) => scale.ticks.map(tick => ({...tick, x: i})));
  return [
    lineTrace(scales.map((scale, i) => scale.range.map(end => [i, end])), {color: '#555555', width: 1}),
    {
      x: ticks.map(tick => tick.x),
      y: ticks.map(tick => tick.at),
      text: ticks.map(tick => plain(tick.label)),
      mode: 'text',
      hoverinfo: 'skip',
      showlegend: false,
    },
  ];
}

/** `rows` come with the best first. The column `last` is the measured one. */
function parallelPlot(rows, axes, last, {slowdown, place}) {
  const scales = [...axes, last].map(column => new Scale(column, rows, {stepped: true}));
  const {drawn, note} = sampleOf(rows, MOST_LINES, 'best');
  // Rows that share a value pass it side by side, with the best lowest, so that each can be followed.
  const shifts = new Map(drawn.map((row, i) => [row, (i + 0.5) / drawn.length - 0.5]));
  const heightsOf = row => scales.map(
      scale => scale.ofRow(row) +
          (scale.isStepped ? (shifts.get(row) ?? 0) * Math.min(0.3 / scale.codes.length, 0.06) : 0));
  const lineOf = row => {
    const heights = heightsOf(row);
    return Array.from({length: HOVER_POINTS * axes.length + 1}, (_, i) => {
      const x = i / HOVER_POINTS;
      const [before, after] = [heights[Math.floor(x)], heights[Math.ceil(x)]];
      return [x, before + (after - before) * (x % 1), row];
    });
  };
  const bandOf = row => BANDS.find(band => band.holds(slowdown.number(row), place.number(row)));
  const traces = BANDS.flatMap((band, rank) => {
    const lines = drawn.filter(row => bandOf(row) === band).map(lineOf);
    const more = {name: band.name, legendrank: rank + 1, showlegend: true, hoverinfo: 'none'};
    return lines.length ?
        [lineTrace(lines, {color: band.color, width: lines.length > 20 ? 1 : band.width}, more)] :
        [];
  });
  const names = scales.map(scale => shortened(scale.column.label, 18));
  const labels = [...names, ...scales.flatMap(scale => scale.ticks.map(tick => tick.label))];
  const longest = Math.max(...labels.map(label => label.length));
  const bare = {type: 'linear', showgrid: false, zeroline: false};
  return {
    traces: [...traces.reverse(), ...frameTraces(scales)],
    layout: {
      xaxis: {
        ...bare,
        range: [-0.5, axes.length + 0.5],
        tickvals: names.map((_, i) => i),
        ticktext: names.map(plain),
        tickangle: 0,
        automargin: true
      },
      yaxis: {...bare, range: [Math.min(...scales.map(scale => scale.range[0])), 1.05], visible: false},
    },
    leastWidth: 20 + scales.length * Math.max(56, PIXELS_A_LETTER * longest),
    caption: [
      `Each line is a row, through its value on each axis to its ${last.label}${
          scales.at(-1).isLogarithmic ? ' (log scale)' : ''}.`,
      'Its colour tells how far it is behind the winner of its own problem.',
      note,
    ],
    markOf: row =>
        ({type: 'path', path: 'M' + heightsOf(row).map((y, x) => `${x},${y.toFixed(5)}`).join('L')}),
    brushed: box => {
      const middle = (box.x[0] + box.x[1]) / 2;
      const reach = Math.max(Math.abs(box.x[1] - middle), 0.5);
      return scales.filter((_, i) => Math.abs(i - middle) <= reach)
          .map(scale => [scale.column, scale.codesBetween(box.y)]);
    },
  };
}
