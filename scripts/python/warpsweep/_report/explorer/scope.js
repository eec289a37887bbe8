// The rows of one plugin, or of all, and the columns that are worth showing for them.
/* global sortRows */
/* exported Scope */

const MOST_COLOURS = 24;

class Scope {
  /** `view` is one of those that explorer.py has made. */
  constructor(view, columns) {
    this.view = view;
    this.named = Object.fromEntries(columns.map(column => [column.name, column]));
    const {plugin, slowdown} = this.named;
    this.rows =
        [...plugin.codes.keys()].filter(row => view.plugin === null || plugin.text(row) === view.plugin);
    // Equally good rows are shuffled, so that the first of many winners are not all of the smallest problems.
    const shuffled = row => Math.imul(row, 0x9E3779B1);
    this.bestFirst = sortRows([...this.rows].sort((a, b) => shuffled(a) - shuffled(b)), slowdown, 1);

    const varies = ({codes}) => this.rows.some(row => codes[row] !== codes[this.rows[0]]);
    this.varying = columns.filter(varies);
    this.filled = columns.filter(column => this.varying.includes(column) || column.codes[this.rows[0]]);
    const hasChoice = column => column.codesOf(this.rows).filter(Boolean).length > 1;
    this.axes = this.varying.filter(column => column.kind === 'axis' && hasChoice(column));
  }

  /** A column whose cell is the same in all rows is said once, unless a row means nothing without it. */
  tableColumns(all) {
    const isShown = column =>
        column.kind === 'main' || (this.varying.includes(column) && column.kind !== 'other');
    return this.filled.filter(column => all || isShown(column));
  }

  get constants() {
    const shown = this.tableColumns(false);
    return this.filled.filter(column => column.kind !== 'other' && !shown.includes(column));
  }

  /** The columns that the reader may choose for `x`, `y` or `colour`. */
  choices(use) {
    const suits = {
      x: column => column.kind === 'axis' || column.numbers || column.values.length <= MOST_COLOURS,
      y: column => column.kind !== 'axis' && column.numbers,
      colour: column =>
          (column.kind === 'axis' || !column.numbers) && column.codesOf(this.rows).length <= MOST_COLOURS,
    }[use];
    const usual = this.named[this.view[use]];
    return Object.values(this.named)
        .filter(column => column === usual || (this.varying.includes(column) && suits(column)));
  }

  /**
   * For each code of a column. They do not depend on the filters, and are those of the page's other figures.
   */
  pens(column, otherPens) {
    const given = new Map(this.view.pens[column.name] ?? []);
    return new Map(column.codesOf(this.rows).map(
        (code, i) => [code, given.get(column.values[code]) ?? otherPens[i % otherPens.length]]));
  }
}
