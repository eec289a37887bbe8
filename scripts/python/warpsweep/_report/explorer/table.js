// The table of rows, a page at a time. All text reaches the page through `element`, and so stays text.
/* global counted, shortened */
/* exported Table, element, cellList */

const PAGE_ROWS = 20;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** The names and the cells of one row, for a <dl>. */
function cellList(row, columns) {
  return columns.filter(column => column.codes[row])
      .map(
          column => element('div', {}, element('dt', {}, column.label), element('dd', {}, column.text(row))));
}

class Table {
  constructor(reader) {
    this.reader = reader;
    this.table = document.getElementById('rows');
    this.lines = new Map();  // From each row of the present page to its <tr>.
    document.getElementById('previous').onclick = () => this.turnTo(this.page - 1);
    document.getElementById('next').onclick = () => this.turnTo(this.page + 1);
    this.table.tBodies[0].onmouseleave = () => reader.hover(null);
  }

  /** The head outlasts the rows, so that the reader can type in it. On a phone, `figure` stays in view. */
  setColumns(columns, figure) {
    this.heads = new Map(columns.map(column => {
      const button = element('button', {onclick: () => this.reader.sortBy(column)}, column.label);
      const input = element('input', {
        size: 1,
        placeholder: 'filter',
        ariaLabel: `Filter ${column.label}`,
        oninput: () => this.reader.filter(column, input.value),
      });
      const head = element('th', {scope: 'col', className: column.numbers ? 'number' : ''}, button, input);
      head.classList.toggle('sticky', column === figure);
      return [column, head];
    }));
    this.table.tHead.replaceChildren(element('tr', {}, ...this.heads.values()));
  }

  show(rows, filters, order) {
    for (const [column, head] of this.heads) {
      head.ariaSort = order?.column !== column ? null : order.direction > 0 ? 'ascending' : 'descending';
      const text = filters.get(column) ?? '';
      if (head.lastChild.value.trim() !== text) head.lastChild.value = text;
    }
    this.rows = rows;
    this.turnTo(0);
  }

  turnTo(page) {
    this.page = page;
    const shown = this.rows.slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS);
    this.lines = new Map(shown.map(row => [row, this.lineOf(row)]));
    this.table.tBodies[0].replaceChildren(...this.lines.values());
    const [first, last] = [page * PAGE_ROWS + 1, page * PAGE_ROWS + shown.length];
    document.getElementById('position').textContent = shown.length ?
        `${first.toLocaleString('en-US')} to ${last.toLocaleString('en-US')} of ${
            counted(this.rows.length, 'row')}` :
        'No row passes the filters.';
    document.getElementById('previous').disabled = page === 0;
    document.getElementById('next').disabled = last >= this.rows.length;
    this.mark(this.marked ?? []);
  }

  lineOf(row) {
    const cells = [...this.heads].map(
        ([column, head]) => element('td', {className: head.className}, shortened(column.text(row), 48)));
    return element(
        'tr', {
          tabIndex: 0,
          onmouseenter: () => this.reader.hover(row),
          onclick: () => this.reader.pin(row),
          onkeydown: event => {
            if (event.key === 'Enter') this.reader.pin(row);
          },
        },
        ...cells);
  }

  reveal(row) {
    if (!this.lines.has(row)) this.turnTo(Math.floor(this.rows.indexOf(row) / PAGE_ROWS));
  }

  mark(rows) {
    this.marked = rows;
    for (const [row, line] of this.lines) line.classList.toggle('marked', rows.includes(row));
  }
}
