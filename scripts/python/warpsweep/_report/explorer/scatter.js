// Charts with a mark for each row: one column against another, and old against new.
/* global Scale, axisLayout, counted, lineTrace, plain, sampleOf, shortened, sortRows */
/* exported axisPlot, changesPlot */

const MOST_MARKS = 1600;
const MOST_JOINED = 500;
const MOST_GUIDES = 8;
const SYMBOLS = ['circle', 'square', 'triangle-up', 'diamond', 'triangle-down', 'cross', 'x', 'star'];
const VERDICT_COLOURS = {
  slower: '#D55E00',
  changed: '#CC79A7',
  unclear: '#E69F00',
  faster: '#0072B2'
};

/** `groups` have a `name`, a `colour`, a `symbol` and `rows`. `shiftOf` moves a row sideways. */
function marksPlot(groups, x, y, shiftOf = () => 0) {
  const traceOf = ({name, colour, symbol, rows}) => ({
    name: plain(shortened(name, 32)),
    x: rows.map(row => x.ofRow(row) + shiftOf(row)),
    y: rows.map(row => y.ofRow(row)),
    customdata: rows,
    mode: 'markers',
    marker: {color: colour, symbol: `${symbol}-open`, size: 7, line: {width: 1.5}},
    hoverinfo: 'none',
  });
  const ring = {type: 'circle', xsizemode: 'pixel', ysizemode: 'pixel', x0: -8, x1: 8, y0: -8, y1: 8};
  return {
    traces: groups.map(traceOf),
    layout: {xaxis: axisLayout(x), yaxis: axisLayout(y)},
    markOf: row =>
        y.column.codes[row] && {...ring, xanchor: x.ofRow(row) + shiftOf(row), yanchor: y.ofRow(row)},
    brushed: box => [[x, box.x], [y, box.y]].map(([scale, span]) => [scale.column, scale.codesBetween(span)]),
  };
}

/** Through the lowest of these rows at each value of x. */
function lowestLine(rows, x, y) {
  const lowest = new Map();
  for (const row of rows) {
    const code = x.column.codes[row];
    if (code && !(lowest.get(code) <= y.ofRow(row))) lowest.set(code, y.ofRow(row));
  }
  return [...lowest].sort(([a], [b]) => a - b).map(([code, height]) => [x.ofCode(code), height]);
}

/** The lines that the program has found for these two columns, as far as all their rows are in view. */
function guidesFor(guides, rows, x, y) {
  const suitable = guides.filter(guide => guide.x === x.column.name && guide.y === y.column.name);
  const inView = new Set(suitable.length && !x.isStepped ? rows : []);
  return suitable.filter(guide => guide.rows.every(row => inView.has(row)));
}

function guideTrace(guides, x, y) {
  const lines = guides.map(guide => {
    const steps = sortRows(guide.rows, x.column, 1).map(row => [x.ofRow(row), y.ofRow(row)]);
    return [...steps, [Math.min(x.ofNumber(guide.end), 1), steps.at(-1)[1]]];
  });
  return lineTrace(
      lines, {color: '#1c1c1c', width: 1.5, shape: 'hv'}, {name: guides[0].name, showlegend: true});
}

/**
 * `rows` come with the best first. `pens` has the colour and the symbol's number for each code of `colour`.
 */
function axisPlot(rows, {x: across, y: up, colour, pens}, allGuides) {
  const known = rows.filter(row => up.codes[row]);
  const [x, y] = [new Scale(across, known), new Scale(up, known)];
  const {drawn, note} = sampleOf(known, MOST_MARKS, 'best');
  const codes = colour.codesOf(known);
  const having = (among, code) => among.filter(row => colour.codes[row] === code);
  const groupOf = code => ({
    name: colour.textOfCode(code) || 'n/a',
    colour: pens.get(code).colour,
    symbol: SYMBOLS[pens.get(code).marker],
    rows: having(drawn, code),
  });
  const room = x.isStepped && across !== colour ? 0.5 / x.codes.length : 0;
  const shiftOf = row => room * ((codes.indexOf(colour.codes[row]) + 0.5) / codes.length - 0.5);
  const plot = marksPlot(codes.map(groupOf), x, y, shiftOf);

  const isCost = /_us$|_mj$|^slowdown$/.test(up.name);
  const mayJoin = isCost && across.kind === 'axis' && !x.isStepped && x.codes.length <= MOST_JOINED;
  const lines = mayJoin ? codes.map(code => lowestLine(having(known, code), x, y)) : [];
  plot.traces.unshift(
      ...lines.map((line, i) => lineTrace([line], {color: pens.get(codes[i]).colour, width: 1.5})));
  const guides = guidesFor(allGuides, known, x, y);
  const isGuided = guides.length > 0 && guides.length <= MOST_GUIDES;
  if (isGuided) plot.traces.push(guideTrace(guides, x, y));
  plot.caption = [
    'Each mark is a row.',
    lines.some(line => line.length > 1) &&
        `A line joins the lowest row of its colour at each value of ${across.label}.`,
    isGuided && guides[0].caption,
    guides.length > MOST_GUIDES && `Filter to a few problems to see the line of ${guides[0].name}.`,
    known.length < rows.length &&
        `The chart leaves out ${counted(rows.length - known.length, 'row')} without ${up.label}.`,
    note,
  ];
  return plot;
}

/** `rows` come with the worst verdicts and the largest changes first. */
function changesPlot(rows, {verdict, old, ratio}) {
  const judged = rows.filter(row => verdict.codes[row]);
  const known = judged.filter(row => ratio.codes[row]);
  const untimed = judged.length - known.length;
  // A scale that spanned only the noise of an unchanged sweep would make that look like a change.
  const [x, y] = [new Scale(old, known), new Scale(ratio, known, {including: [0.9, 1.1]})];
  const {drawn, note} = sampleOf(known, MOST_MARKS, 'worst');
  const groupOf = code => ({
    name: verdict.values[code],
    colour: VERDICT_COLOURS[verdict.values[code]] ?? '#999999',
    symbol: SYMBOLS[code % SYMBOLS.length],
    rows: drawn.filter(row => verdict.codes[row] === code),
  });
  const plot = marksPlot(verdict.codesOf(known).reverse().map(groupOf), x, y);
  plot.traces.unshift(lineTrace([x.range.map(end => [end, y.ofNumber(1)])], {color: '#1c1c1c', width: 1}));
  plot.layout.yaxis = axisLayout(y, 'ratio: new over old');
  plot.caption = [
    'Each mark is a point of both files, or the winner of a search. Above the line, the new one is worse.',
    untimed > 0 && `The table also has ${counted(untimed, 'point')} that one of the files has not timed.`,
    note,
  ];
  return plot;
}
