// Which rows the reader has asked for, and in which order.
/* exported filterRows, searchRows, sortRows, filterForCodes */

/** A test of a number for "64", "<10", ">=2^20" or "8..32", or null for any other text. */
function numberTest(term) {
  const read = text => {
    const [base, exponent = 1] = text.replace(/,(?=\d{3}(?!\d))/g, '').split('^');
    return base.trim() ? Number(base) ** Number(exponent) : NaN;
  };
  const range = term.split('..').map(read);
  if (range.length === 2)
    return range.some(isNaN) ? null : number => range[0] <= number && number <= range[1];
  const [, sign, rest] = term.match(/^([<>]?=?)(.*)$/s);
  const bound = read(rest);
  if (isNaN(bound)) return null;
  const allowsEqual = sign !== '<' && sign !== '>';
  return number =>
             number === bound ? allowsEqual : sign[0] === (number < bound ? '<' : '>') && !isNaN(number);
}

function containing(column, part) {
  const wanted = part.toLowerCase();
  return code => column.textOfCode(code).toLowerCase().includes(wanted);
}

/** A test of a code. A term that is one of the column's values means just that value. */
function termTest(column, term) {
  const exact = term === 'n/a' ? 0 : column.values.indexOf(term);
  if (exact >= 0) return code => code === exact;
  if (term.startsWith('!')) {
    const test = termTest(column, term.slice(1).trim());
    return code => !test(code);
  }
  const test = column.numbers && numberTest(term);
  return test ? code => test(column.numbers[code]) : containing(column, term);
}

/**
 * `filters` maps a column to the text of its filter, in which "|" separates alternatives, and "\|" does not.
 */
function filterRows(rows, filters) {
  for (const [column, text] of filters) {
    const terms = column.values.includes(text) ?
        [text] :
        text.split(/(?<!\\)\|/).map(term => term.trim().replaceAll('\\|', '|'));
    const tests = terms.filter(Boolean).map(term => termTest(column, term));
    const passes = column.values.map((_, code) => tests.some(test => test(code)));
    rows = rows.filter(row => passes[column.codes[row]]);
  }
  return rows;
}

/** The rows that have each of the words in one of these columns. `BM=64` names its column. */
function searchRows(rows, columns, words) {
  for (const word of words.split(/\s+/).filter(Boolean)) {
    const hits = columns.map(column => {
      const name = column.label + '=';
      const test =
          word.startsWith(name) ? termTest(column, word.slice(name.length)) : containing(column, word);
      return {codes: column.codes, has: column.values.map((_, code) => test(code))};
    });
    const telling = hits.filter(({has}) => has.includes(true));
    rows = rows.filter(row => telling.some(({codes, has}) => has[codes[row]]));
  }
  return rows;
}

/** The text of a filter that passes these codes, which are neighbours in ascending order. */
function filterForCodes(column, codes) {
  const text = code => code ? String(column.values[code]).replaceAll('|', '\\|') : 'n/a';
  const filled = codes.filter(Boolean);
  if (!column.numbers || filled.length < 3) return codes.map(text).join(' | ');
  return `${codes[0] ? '' : 'n/a | '}${text(filled[0])}..${text(filled.at(-1))}`;
}

/** `direction` is 1 or -1. Empty cells come last in both, and equal cells keep their order. */
function sortRows(rows, {codes}, direction) {
  const filled = rows.filter(row => codes[row]).sort((a, b) => direction * (codes[a] - codes[b]));
  return filled.concat(rows.filter(row => !codes[row]));
}
