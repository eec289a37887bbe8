// Where a column's values lie along an axis, from 0 to 1. Several axes share one plot in the parallel
// coordinates, so Plotly is given these positions and their labels, and not the values.
/* global evenly */
/* exported Scale, shortened */

const FEW_VALUES = 12;
const PLACE_OF_EMPTY = -0.12;

/** Keeps both ends, since paths and lists often differ only at one. */
function shortened(text, most) {
  return text.length <= most ? text : `${text.slice(0, most / 2)}…${text.slice(1 - most / 2)}`;
}

function valueLabel(column, code) {
  const exponent = column.numbers ? Math.log2(column.numbers[code]) : 0;
  const isPower = exponent >= 12 && exponent < 53 && 2 ** Math.round(exponent) === column.numbers[code];
  if (!isPower) return shortened(column.textOfCode(code) || 'n/a', 18);
  return '2' + String(exponent).replace(/\d/g, digit => '⁰¹²³⁴⁵⁶⁷⁸⁹'[digit]);
}

/** Round numbers from `low` to `high`. */
function roundNumbers(low, high, isLogarithmic) {
  const numbers = [];
  if (isLogarithmic) {
    const steps = high / low > 500 ? [1] : [1, 2, 5];
    for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; ++power)
      numbers.push(...steps.map(step => step * 10 ** power));
  } else {
    const power = 10 ** Math.floor(Math.log10((high - low) / 7));
    const step = [1, 2, 5, 10].map(each => each * power).find(each => (high - low) / each <= 7);
    for (let i = 0; i <= 7; ++i) numbers.push((Math.ceil(low / step) + i) * step);
  }
  return numbers.map(number => Number(number.toPrecision(12))).filter(each => low <= each && each <= high);
}

class Scale {
  /** `stepped` spaces a few numbers evenly, like names. The scale also reaches the numbers in `including`. */
  constructor(column, rows, {stepped = false, including = []} = {}) {
    this.column = column;
    this.codes = column.codesOf(rows);
    const filled = this.codes.filter(Boolean);
    const hasFewValues = column.kind === 'axis' && filled.length <= FEW_VALUES;
    this.isStepped = !column.numbers || filled.length + including.length < 2 || (stepped && hasFewValues);
    if (this.isStepped) {
      const places = new Map(this.codes.map((code, i) => [code, (i + 0.5) / this.codes.length]));
      this.ofCode = code => places.get(code);
      this.ticks = this.ticksAt(evenly(this.codes, 2 * FEW_VALUES));
      return;
    }
    const ends = [...including, ...evenly(filled, 2).map(code => column.numbers[code])];
    const [low, high] = [Math.min(...ends), Math.max(...ends)];
    this.isLogarithmic = low > 0 && high >= 8 * low && column.name !== 'search_step';
    const warp = this.isLogarithmic ? Math.log : number => number;
    this.ofNumber = number => (warp(number) - warp(low)) / (warp(high) - warp(low) || 1);
    this.ofCode = code => code ? this.ofNumber(column.numbers[code]) : PLACE_OF_EMPTY;
    const labelled = number => ({
      at: this.ofNumber(number),
      label: number.toLocaleString(
          'en-US', {maximumSignificantDigits: 9, notation: high < 1e7 ? 'standard' : 'scientific'}),
    });
    this.ticks = hasFewValues ? this.ticksAt(this.codes) : [
      ...this.ticksAt(this.codes[0] ? [] : [0]), ...roundNumbers(low, high, this.isLogarithmic).map(labelled)
    ];
  }

  ticksAt(codes) {
    return codes.map(code => ({at: this.ofCode(code), label: valueLabel(this.column, code)}));
  }

  /** Undefined or NaN for a value that the scale has no place for. */
  ofRow(row) {
    return this.ofCode(this.column.codes[row]);
  }

  get range() {
    return this.isStepped ? [0, 1] : [(this.codes[0] ? 0 : PLACE_OF_EMPTY) - 0.04, 1.04];
  }

  codesBetween([one, other]) {
    const [low, high] = [Math.min(one, other), Math.max(one, other)];
    return this.codes.filter(code => low <= this.ofCode(code) && this.ofCode(code) <= high);
  }
}
