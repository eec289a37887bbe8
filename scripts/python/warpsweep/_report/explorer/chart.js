// What the charts share: Plotly's settings, the reader's pointer, and the choice of rows to draw.
/* global Plotly, counted, evenly, shortened */
/* exported Chart, plain, axisLayout, lineTrace, sampleOf */

/** Plotly reads a kind of HTML in every label, so all users' text goes through here. */
function plain(text) {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

function axisLayout(scale, title = scale.column.label) {
  return {
    title: {text: plain(shortened(title, 40) + (scale.isLogarithmic ? ' (log scale)' : '')), standoff: 8},
    range: scale.range,
    tickvals: scale.ticks.map(tick => tick.at),
    ticktext: scale.ticks.map(tick => plain(tick.label)),
    type: 'linear',
    automargin: true,
    zeroline: false,
    gridcolor: '#e4e4e4',
  };
}

/**
 * One trace for several lines, each of which is a list of [x, y, row]. Only those with rows can be hovered.
 */
function lineTrace(lines, line, more = {}) {
  const points = lines.flatMap(each => [...each, [null, null, null]]);
  const [x, y, customdata] = [0, 1, 2].map(i => points.map(point => point[i]));
  return {x, y, customdata, line, mode: 'lines', hoverinfo: 'skip', showlegend: false, ...more};
}

/**
 * A browser draws only some thousand marks in good time. These are the first of the rows, which matter most
 * and are called `first`, and an even choice of the rest. `note` says so.
 */
function sampleOf(rows, most, first) {
  if (rows.length <= most) return {drawn: rows, note: ''};
  const leading = most / 4;
  return {
    drawn: [...rows.slice(0, leading), ...evenly(rows.slice(leading), most - leading)],
    note: `Of ${counted(rows.length, 'row')}, the ${leading} ${first} and ${
        counted(most - leading, 'other')} are drawn. Filter to see the rest.`,
  };
}

/**
 * A figure of the page. It shows a plot, which has `traces`, a `layout`, a `caption`, `markOf(row)` for the
 * shape that points a row out, and `brushed(box)` for the codes of each column that lie in a box.
 */
class Chart {
  constructor(id, reader) {
    this.figure = document.getElementById(id);
    this.area = this.figure.querySelector('.plot');
    this.reader = reader;
    this.figure.querySelector('button').onclick = () => Plotly.downloadImage(
        this.area,
        {format: 'svg', filename: id, width: this.area.clientWidth, height: this.area.clientHeight});
  }

  async show(plot) {
    this.plot = plot;
    if (!plot) return;
    this.figure.querySelector('figcaption span').textContent = plot.caption.filter(Boolean).join(' ');
    this.area.style.minWidth = `${plot.leastWidth ?? 0}px`;
    const layout = {
      width: this.area.clientWidth,
      height: this.area.clientHeight,
      margin: {l: 10, r: 10, t: 10, b: 10},
      font: {family: 'system-ui, sans-serif', size: 12, color: '#1c1c1c'},
      legend: {orientation: 'h', x: 0, y: 1.01, yanchor: 'bottom', itemclick: false, itemdoubleclick: false},
      showlegend: true,
      hovermode: 'closest',
      dragmode: matchMedia('(pointer: coarse)').matches ? false : 'select',  // A finger must scroll the page.
      selectdirection: 'd',
      ...plot.layout,
    };
    const isNew = !this.area.on;
    await Plotly.react(this.area, plot.traces, layout, {displayModeBar: false, doubleClick: false});
    if (isNew) this.listen();
  }

  listen() {
    this.area.on('plotly_hover', ({points, event}) => this.reader.hover(points[0].customdata, event));
    this.area.on('plotly_unhover', () => this.reader.hover(null));
    this.area.on('plotly_click', ({points, event}) => {
      this.reader.pin(points[0].customdata);
      this.reader.hover(points[0].customdata, event.changedTouches?.[0] ?? event);  // A finger cannot hover.
    });
    this.area.on('plotly_selected', selection => {
      if (selection?.range) this.reader.keep(this.plot.brushed(selection.range));
    });
  }

  mark(rows) {
    if (!this.plot || !this.area.on) return;
    const shapes = rows.map(this.plot.markOf).filter(Boolean);
    Plotly.relayout(
        this.area, {shapes: shapes.map(shape => ({...shape, line: {color: '#00a0a0', width: 3}}))});
  }
}
