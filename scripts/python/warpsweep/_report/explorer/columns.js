// The rows, as packing.py has stored them. A row is a number, and a column gives each row a code. Codes
// follow the order of the column's distinct values, so sorting and filtering never read a cell. Code 0 is the
// empty cell.
/* exported inflate, unpackColumn, evenly, counted */

/** Undoes base64 and gzip, and gives a Response from which to read text, JSON or bytes. */
function inflate(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; ++i) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip')));
}

class Column {
  constructor({name, label, kind, numeric, decimals}, values, codes) {
    Object.assign(this, {name, label, kind, decimals, values, codes});
    this.numbers = numeric ? values.map((value, code) => code ? Number(value) : NaN) : null;
  }

  textOfCode(code) {
    const value = this.values[code];
    return code && this.decimals !== null ? value.toFixed(this.decimals) : String(value);
  }

  text(row) {
    return this.textOfCode(this.codes[row]);
  }

  /** NaN for an empty cell. */
  number(row) {
    return this.numbers[this.codes[row]];
  }

  /** The codes that these rows have, in ascending order. */
  codesOf(rows) {
    const isUsed = new Uint8Array(this.values.length);
    for (const row of rows) isUsed[this.codes[row]] = 1;
    const used = [];
    isUsed.forEach((flag, code) => flag && used.push(code));
    return used;
  }
}

async function unpackColumn(packed, rowCount) {
  const values = await inflate(packed.values).json();
  const bytes = new Uint8Array(await inflate(packed.codes).arrayBuffer());
  const codes = new Uint32Array(rowCount);
  for (let start = 0, shift = 0; start < bytes.length; start += rowCount, shift += 8) {
    for (let row = 0; row < rowCount; ++row) codes[row] |= bytes[start + row] << shift;
  }
  return new Column(packed, values, codes);
}

/** At most so many, evenly spaced, with the first and the last among them. */
function evenly(items, most) {
  if (items.length <= most) return items;
  return Array.from({length: most}, (_, i) => items[Math.round(i * (items.length - 1) / (most - 1))]);
}

function counted(count, thing) {
  return `${count.toLocaleString('en-US')} ${thing}${count === 1 ? '' : 's'}`;
}
