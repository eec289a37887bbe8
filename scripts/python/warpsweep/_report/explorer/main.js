// Holds what the reader has chosen, and keeps the table and the charts in step with it.
/* global Chart, Scope, Table, axisPlot, cellList, changesPlot, counted, element, filterForCodes, filterRows,
   inflate, parallelPlot, searchRows, shortened, sortRows, unpackColumn */

const USES = ['x', 'y', 'colour'];
const byId = id => document.getElementById(id);

class Explorer {
  constructor(study, columns) {
    Object.assign(this, {study, columns, filters: new Map(), drawing: Promise.resolve(), requests: 0});
    this.table = new Table(this);
    this.charts = ['changes-chart', 'axis-chart', 'parallel-chart'].map(id => new Chart(id, this));
    byId('plugin').append(
        ...study.views.map(view => new Option(shortened(view.plugin ?? 'all plugins', 40))));
    byId('plugin').parentElement.hidden = study.views.length === 1;
    byId('plugin').onchange = () => this.open();
    byId('all-columns').onchange = () => this.showColumns();
    byId('search').oninput = () => this.search();
    for (const use of USES) byId(use).onchange = () => this.drawSoon();
    addEventListener('scroll', () => byId('tip').hidden = true);
    new ResizeObserver(() => this.refreshIfResized()).observe(byId('explorer'));
    this.open();
  }

  open() {
    const scope = this.scope = new Scope(this.study.views[byId('plugin').selectedIndex], this.columns);
    this.filters.clear();
    this.order = this.pinned = this.hovered = null;
    for (const use of USES) {
      const option = ({name, label}) =>
          new Option(shortened(label, 32), name, false, name === scope.view[use]);
      byId(use).replaceChildren(...scope.choices(use).map(option));
    }
    byId('constants').replaceChildren(...cellList(scope.rows[0], scope.constants));
    byId('constants').parentElement.hidden = !scope.constants.length;
    this.showColumns();
  }

  /** What one plugin's rows lack may be in another's. The last view has those of all. */
  search() {
    this.refresh();
    const last = this.study.views.length - 1;
    if (this.rows.length || this.filters.size || byId('plugin').selectedIndex === last) return;
    byId('plugin').selectedIndex = last;
    this.open();
  }

  showColumns() {
    const {named, view} = this.scope;
    this.table.setColumns(this.scope.tableColumns(byId('all-columns').checked), named.ratio ?? named[view.y]);
    this.refresh();
  }

  // These five are what the table and the charts call when the reader acts on them.

  sortBy(column) {
    const direction = this.order?.column === column ? -this.order.direction : 1;
    this.order = {column, direction};
    this.showTable();
  }

  filter(column, text) {
    text.trim() ? this.filters.set(column, text.trim()) : this.filters.delete(column);
    this.refresh();
  }

  keep(codesOfColumns) {
    const isEmpty = codesOfColumns.some(([, codes]) => !codes.length);
    if (!isEmpty)
      codesOfColumns.forEach(([column, codes]) => this.filters.set(column, filterForCodes(column, codes)));
    this.refresh();
  }

  /** `pointer` is the mouse's event, if the row is in a chart. */
  hover(row, pointer) {
    const tip = byId('tip');
    tip.hidden = !pointer;
    if (pointer) {
      const chosen = USES.map(use => this.chosen(use));
      const tells = column => ['axis', 'main'].includes(column.kind) || chosen.includes(column);
      tip.replaceChildren(...cellList(
          row,
          this.scope.tableColumns(true).filter(
              column => tells(column) && !this.scope.constants.includes(column))));
      const left = pointer.clientX + (pointer.clientX < innerWidth / 2 ? 16 : -16 - tip.offsetWidth);
      tip.style.left = `${Math.max(left, 0)}px`;
      tip.style.top = `${Math.max(Math.min(pointer.clientY, innerHeight - tip.offsetHeight), 0)}px`;
    }
    if (row === this.hovered) return;
    this.hovered = row;
    this.mark();
  }

  pin(row) {
    if (!this.passes[row]) return;  // Its chart is yet to be drawn again.
    this.pinned = row === this.pinned ? null : row;
    this.table.reveal(row);
    this.mark();
  }

  chosen(use) {
    return this.scope.named[byId(use).value];
  }

  mark() {
    const rows = [this.pinned, this.hovered].filter(row => row !== null && this.passes[row]);
    this.table.mark(rows);
    // A chart that is yet to be drawn again may have no place for these rows.
    if (this.drawn === this.requests) this.charts.forEach(chart => chart.mark(rows));
    byId('pinned').parentElement.hidden = !rows.includes(this.pinned);
    if (rows.includes(this.pinned)) byId('pinned').replaceChildren(...cellList(this.pinned, this.columns));
  }

  refresh() {
    const searched = this.scope.filled.filter(column => column.kind === 'axis' || !column.numbers);
    this.rows = searchRows(filterRows(this.scope.rows, this.filters), searched, byId('search').value);
    this.passes = new Uint8Array(this.study.rows);
    for (const row of this.rows) this.passes[row] = 1;
    const chip = ([column, text]) => element(
        'button', {title: 'Remove this filter', onclick: () => this.filter(column, '')},
        `${column.label}: ${shortened(text, 40)} ✕`);
    const all = counted(this.scope.rows.length, 'row');
    const count = this.rows.length < this.scope.rows.length ?
        `${this.rows.length.toLocaleString('en-US')} of ${all}` :
        all;
    byId('filters').replaceChildren(element('span', {}, count), ...[...this.filters].map(chip));
    this.showTable();
    this.drawSoon();
  }

  refreshIfResized() {
    if (this.width !== byId('explorer').clientWidth) this.drawSoon();
  }

  showTable() {
    const rows = this.order ? sortRows(this.rows, this.order.column, this.order.direction) : this.rows;
    this.table.show(rows, this.filters, this.order);
  }

  /** The charts are slower than the table, so they skip a state that the reader has typed past already. */
  drawSoon() {
    const request = ++this.requests;
    this.width = byId('explorer').clientWidth;
    byId('explorer').ariaBusy = true;
    const drawUnlessOutdated = async () => {
      await new Promise(resolve => setTimeout(resolve));
      if (request === this.requests) await this.draw();
      if (request !== this.requests) return;
      this.drawn = request;
      this.mark();
      byId('explorer').ariaBusy = false;
    };
    this.drawing = this.drawing.then(drawUnlessOutdated).catch(reportError);
  }

  async draw() {
    const {named, axes, bestFirst} = this.scope;
    const [x, y, colour] = USES.map(use => this.chosen(use));
    const rows = bestFirst.filter(row => this.passes[row]);
    const old = named.old_us ?? named.old_mj;
    const plots = [
      this.scope.filled.includes(old) &&
          changesPlot(this.rows, {verdict: named.verdict, old, ratio: named.ratio}),
      axisPlot(rows, {x, y, colour, pens: this.scope.pens(colour, this.study.pens)}, this.study.guides),
      axes.length > 0 && parallelPlot(rows, axes, y, named),
    ];
    // The width of each chart depends on which others there are.
    for (const [i, plot] of plots.entries()) this.charts[i].figure.hidden = !plot;
    for (const [i, plot] of plots.entries()) await this.charts[i].show(plot);
  }
}

async function start() {
  const study = JSON.parse(byId('study').textContent);
  document.head.append(element('script', {}, await inflate(byId('plotly').textContent).text()));
  const columns = await Promise.all(study.columns.map(column => unpackColumn(column, study.rows)));
  byId('no-explorer').hidden = true;
  byId('explorer').hidden = false;
  new Explorer(study, columns);
}

start();
