// Logs the calls of traced functions. runtime/c/tracer.h describes the log.
'use strict';

// A test's mocks do not reach a module that is taken in this way.
const builtin = Reflect.get(process, 'getBuiltinModule') ?? require;
const { appendFileSync } = builtin('node:fs');
const { createHash } = builtin('node:crypto');
const { types } = builtin('node:util');

const SHARE = 4 << 20; // the bytes that one function may spend on showing its calls
const CALL_COST = 200; // and what each call counts as, at least
const BUDGET = 600;
const DEEPEST = 6;
const LONGEST_TEXT = 2048;
const MOST_HASHED = 512 << 10;

/** @param {string | Uint8Array} bytes */
function digest(bytes) {
  return createHash('sha1').update(bytes).digest('hex').slice(0, 12);
}

// Turns values into what JSON can hold. It runs no getter of the program.
class Sketch {
  isExact = true;

  /** @param {unknown} value */
  text(value) {
    try {
      return JSON.stringify(this.of(value, BUDGET, 0));
    } catch {
      return JSON.stringify(this.rough('...'));
    }
  }

  /** @param {unknown} value Stands for one that JSON lacks. */
  rough(value) {
    this.isExact = false;
    return value;
  }

  /**
   * @param {any} value
   * @param {number} budget
   * @param {number} depth
   * @returns {unknown}
   */
  of(value, budget, depth) {
    if (typeof value === 'string' && value.length > LONGEST_TEXT)
      return this.rough(`${value.slice(0, 80)}...${digest(value)}`);
    if (value === null || ['string', 'boolean'].includes(typeof value) || Number.isFinite(value))
      return value;
    if (typeof value === 'function') return this.rough({ $: value.name || 'function' });
    if (typeof value !== 'object') return this.rough({ $: String(value) });
    if (budget <= 0 || depth >= DEEPEST || types.isProxy(value)) return this.rough('...');
    if (Array.isArray(value)) return this.items(value, budget, depth);
    if (types.isDate(value)) return this.rough({ $: `Date(${Number(value)})` });
    if (types.isRegExp(value) || types.isNativeError(value)) return this.rough({ $: String(value) });
    if (types.isMap(value) || types.isSet(value))
      return this.rough(this.items([...value], budget, depth));
    if (!types.isTypedArray(value)) return this.ofObject(value, budget, depth);
    if (value.length <= budget) return this.rough(this.items([...value], budget, depth));
    const size = Math.min(value.byteLength, MOST_HASHED);
    return this.rough({ $: `bytes ${digest(new Uint8Array(value.buffer, value.byteOffset, size))}` });
  }

  /**
   * @param {unknown[]} values
   * @param {number} budget
   * @param {number} depth
   */
  items(values, budget, depth) {
    const shown = Array.from(values.slice(0, budget));
    const branches = shown.filter((item) => item && typeof item === 'object').length;
    const share = Math.floor((budget - shown.length) / Math.max(branches, 1));
    this.isExact &&= shown.length === values.length;
    return shown.map((item) => this.of(item, share, depth + 1));
  }

  /**
   * @param {object} value
   * @param {number} budget
   * @param {number} depth
   */
  ofObject(value, budget, depth) {
    const fields = Object.entries(Object.getOwnPropertyDescriptors(value)).filter(
      ([, field]) => field.enumerable && 'value' in field,
    );
    const shown = this.items(fields.map(([, field]) => field.value), budget, depth);
    const sketch = Object.fromEntries(shown.map((item, index) => [fields[index][0], item]));
    const name = Object.getPrototypeOf(value)?.constructor?.name ?? 'Object';
    return name === 'Object' ? sketch : this.rough({ $: name, ...sketch });
  }
}

/** @typedef {(() => [unknown, object]) | null} Receiver Gives `this` and its private fields. */

/** @param {Receiver} receiver */
function showReceiver(receiver) {
  try {
    const [self, hidden] = receiver?.() ?? [];
    if (self === undefined || self === globalThis) return 'null';
    const sketch = new Sketch();
    return JSON.stringify(Object.assign({}, sketch.of(self, BUDGET, 0), sketch.of(hidden, BUDGET, 0)));
  } catch {
    return 'null';
  }
}

/** @type {(value: unknown) => unknown} */
const same = (value) => value;
const UNLOGGED = { give: same, emit: same, raise: same, leave() {} };

/** @param {unknown} error */
function classOf(error) {
  return String(Object(error).constructor?.name || 'Object');
}

/**
 * What a traced function tells of one call.
 * @param {(result: string, exception: string) => void} end
 */
function follow(end) {
  /** @type {string[]} */
  const emitted = [];
  let result = 'null';
  let exception = '';
  /** @type {Promise<unknown> | undefined} */
  let promised;
  return {
    /** @param {any} value */
    give(value) {
      promised = types.isPromise(value) ? value : undefined;
      [result, exception] = [new Sketch().text(value ?? null), ''];
      return value;
    },
    /** @param {unknown} value */
    emit(value) {
      if (emitted.length < BUDGET) emitted.push(new Sketch().text(value));
      return value;
    },
    /** @param {unknown} error */
    raise(error) {
      emitted.length = 0;
      [result, exception] = ['null', classOf(error)];
      return error;
    },
    leave() {
      if (!promised) return end(emitted.length ? `[${emitted}]` : result, exception);
      return promised.then(
        (value) => end(new Sketch().text(value ?? null), ''),
        (error) => end('null', classOf(error)),
      );
    },
  };
}

/** @param {string} log */
function open(log) {
  /** @type {Map<number, number>} */
  const hits = new Map();
  /** @type {number[]} */
  const spent = [];
  const seen = new Set();
  let clock = 0;
  const append = (/** @type {unknown[]} */ ...fields) => appendFileSync(log, `${fields.join('\t')}\n`);
  return {
    hit: (/** @type {number} */ mark) => void hits.set(mark, clock),
    /**
     * @param {number} index
     * @param {number} isExact
     * @param {Iterable<unknown>} given
     * @param {Receiver} receiver
     */
    enter(index, isExact, given, receiver) {
      if (spent[index] > SHARE) return UNLOGGED;
      const operands = [...given];
      while (operands.length && operands.at(-1) === undefined) operands.pop();
      const sketch = new Sketch();
      const shown = sketch.text(operands);
      const start = [index, Number(isExact && sketch.isExact), shown, showReceiver(receiver)].join('\t');
      spent[index] = (spent[index] ?? 0) + start.length + CALL_COST;
      if (seen.has(start)) return UNLOGGED;
      seen.add(start);
      append('c', start);
      const began = ++clock;
      return follow((result, exception) => {
        const marks = [...hits].filter(([, when]) => when >= began).map(([mark]) => `${mark} `);
        const after = [new Sketch().text(operands), showReceiver(receiver)];
        append('r', start, result, exception, ...after, marks.join(''));
      });
    },
  };
}

module.exports = { open };
