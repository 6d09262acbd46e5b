// From live values to the JSON of src/base/value_encode.c. It runs none of the project's code.
'use strict';

const { createHash } = require('node:crypto');
const { isProxy } = require('node:util').types;
const { GETTER, Form, escapeUnits, formOf } = require('./form.cjs');
const { isNative, isObject, kindOf, nameOf, readState, sourceOf, traitsOf } = require('./state.cjs');

const { stringify } = JSON;

// As in hook.h. Shared parts can make a value deeper than its shortest paths are.
const CALL_LIMITS = { depth: 16, nesting: 48, text: 4096 };
const REPLY_LIMITS = { depth: 40, nesting: 80, text: 64 << 10 };
const DIGEST_LIMITS = { depth: 500, nesting: 500, text: Infinity };
const DIGEST_VALUES = 50000; // for all the digests of one reply
const LONGEST_CODE = 160;
const TOO_LARGE = 'it is too large or too deep';
// A lone surrogate from U+DC80 to U+DCFF is darn's spelling of a stray byte; it has none for others.
const LONE_SURROGATE = /[\ud800-\udc7f\udd00-\udfff]/u;
const COMMON_WORDS =
  'async await function return if else typeof new throw true false null undefined NaN Infinity in ' +
  'instanceof void Math Number String Boolean Array Object JSON Promise Error TypeError RangeError';

/**
 * @typedef {object} Past What a reply needs to know of its call.
 * @property {Map<unknown, any>} sent The node that darn has sent, for each live part.
 * @property {(object: object) => boolean} existed
 * @property {(object: object, isElsewhere: (object: object) => boolean) => boolean} mayHaveChanged
 */

/** @param {string} text */
function hashOf(text) {
  return createHash('sha1').update(text, 'utf16le').digest('hex').slice(0, 16);
}

/**
 * @param {string} kind
 * @param {{name?: string, id?: number, live?: number, value?: string}} parts
 */
function tagged(kind, { name, id, live, value }) {
  const named = name ? `,"class":${stringify(name)}` : '';
  const numbers = `${id ? `,"id":${id}` : ''}${live ? `,"live":${live}` : ''}`;
  return `{"$kind":"${kind}"${named}${numbers}${value === undefined ? '' : `,"value":${value}`}}`;
}

/** @param {number} number */
function numberText(number) {
  if (Object.is(number, -0)) return '-0.0';
  const text = String(number);
  return Number.isSafeInteger(number) || /[.eIN]/.test(text) ? text : `${text}.0`;
}

/**
 * The source of a short function that names nothing outside itself, or a built-in one's name.
 * @param {Function} code
 */
function codeOf(code) {
  const name = nameOf(code);
  if (isNative(code)) {
    if (Object.hasOwn(Math, name)) return `Math.${name}`;
    return /^([A-Z]|parse[IF]|is(NaN|Finite)|(en|de)codeURI)/.test(name) && name in globalThis
      ? name
      : undefined;
  }
  const source = sourceOf(code);
  const head = /^(?:async\s*)?(?:function\s*\w*\s*\(([\w\s,]*)\)|\(?([\w\s,]*)\)?\s*=>)/.exec(source);
  // On one line, a comment or a missing semicolon would change what it means.
  if (!head || source.length > LONGEST_CODE || /[/`]|[^{;\s]\s*\n\s*[^}\s]/.test(source))
    return undefined;
  const known = `${COMMON_WORDS} ${head[1] ?? head[2]}`.split(/[\s,]+/);
  const rest = source.slice(head[0].length).replace(/(["'])(\\.|.)*?\1|(?<!\.)\.[\w$]+|[{,]\s*\w+:/g, ' ');
  const names = rest.match(/(?<![\w$])[^\d\s!-#%-/:-@[-^`{-~][\w$]*/g) ?? [];
  const isClosed = names.every((word) => known.includes(word)) && Object.keys(code).length === 0;
  return isClosed ? source.replace(/\s*\n\s*/g, ' ') : undefined;
}

/** @param {symbol} symbol */
function codeOfSymbol(symbol) {
  const key = Symbol.keyFor(symbol);
  if (key !== undefined) return `Symbol.for(${stringify(key)})`;
  const { description = '' } = symbol;
  return Reflect.get(Symbol, description.replace('Symbol.', '')) === symbol ? description : undefined;
}

/** The values of one line. All that a group of them reaches is surveyed first, and then written. */
class Encoder {
  /** @type {unknown[]} The live parts of a call, of which the first is number 1. */
  parts = [];
  /** @type {Map<object, Form>} */
  #forms = new Map();
  /** @type {Set<object>} */
  #shared = new Set();
  /** @type {Map<object, number>} */
  #ids = new Map();
  /** @type {Map<unknown, string>} */
  #opaque = new Map();
  /** @type {Set<unknown>} */
  #inPlace = new Set();
  #isCut = false;
  #limits;
  #past;
  #counts;
  #isElsewhere;

  /**
   * @param {Past} [past] For a reply.
   * @param {{ids: number, digested: number}} [counts] Shared by the encoders of one line.
   * @param {(object: object) => boolean} [isElsewhere] For a digest, which leaves such objects out.
   */
  constructor(past, counts = { ids: 0, digested: 0 }, isElsewhere = undefined) {
    this.#limits = isElsewhere ? DIGEST_LIMITS : past ? REPLY_LIMITS : CALL_LIMITS;
    this.#past = past;
    this.#counts = counts;
    this.#isElsewhere = isElsewhere;
  }

  /** @param {object} object */
  has(object) {
    return this.#forms.has(object);
  }

  /** Those that have been surveyed. */
  objects() {
    return [...this.#forms.keys()];
  }

  /**
   * Has a value be live, since what holds it cannot be given another. A function then shows its data.
   * @param {unknown} value
   */
  keepInPlace(value) {
    this.#inPlace.add(value);
  }

  /**
   * Chooses what is written of the roots: the nearest parts, up to `most` values. Gives their number.
   * @param {unknown[]} roots
   * @param {number} most
   */
  survey(roots, most) {
    let left = most;
    for (let depth = 0, level = roots; level.length > 0; depth++) {
      /** @type {unknown[]} */
      const next = [];
      const queue = (/** @type {unknown} */ item) =>
        Form.is(item) ? item.items.forEach(queue) : next.push(item);
      for (const object of level.filter(isObject)) {
        if (Form.is(object)) continue;
        if (this.#forms.has(object)) this.#shared.add(object);
        const form = depth < this.#limits.depth ? this.#look(object, left) : undefined;
        const before = next.length;
        if (form) queue(form);
        if (next.length - before > left) next.length = before;
        else if (form) this.#forms.set(object, form);
        left -= next.length - before;
      }
      level = next;
    }
    return most - left;
  }

  /**
   * @param {object} object
   * @param {number} most
   */
  #look(object, most) {
    if (this.#forms.has(object) || this.#isElsewhere?.(object)) return undefined;
    if (typeof object === 'function' && !this.#inPlace.has(object)) return undefined;
    if (this.#past?.sent.get(object)?.$kind === 'opaque') return undefined;
    const kind = kindOf(object);
    const state = readState(object, kind === 'bytes' ? Math.max(most, this.#limits.text) : most + 1, kind);
    const form = state && formOf(object, state);
    return form && form.text.length <= 2 * this.#limits.text ? form : undefined;
  }

  /**
   * @param {unknown} value
   * @returns {string}
   */
  write(value, nesting = 0, isOld = true) {
    switch (typeof value) {
      case 'undefined':
        return tagged('undefined', {});
      case 'boolean':
        return String(value);
      case 'number':
        return numberText(value);
      case 'bigint':
        return tagged('integer', { name: 'bigint', value: String(value) });
      case 'string':
        return this.#writeText(value);
      default:
        if (value === null) return 'null';
    }
    if (!Form.is(value)) return this.#writePart(value, nesting);
    if (value.kind !== 'opaque') return this.#writeForm(value, nesting, isOld, {});
    const digest = value === GETTER && isOld ? value.name : undefined;
    return tagged('opaque', { name: value.name, value: stringify({ why: value.text, digest }) });
  }

  /** @param {string} text */
  #writeText(text) {
    if (text.length > this.#limits.text || (text.length > CALL_LIMITS.text && this.#past?.sent.has(text)))
      return this.#writeOpaque(text);
    if (!LONE_SURROGATE.test(text)) return stringify(text);
    return tagged('text', { name: 'UTF-16', value: stringify(escapeUnits(text, /[\\\p{Cs}]/gu)) });
  }

  /**
   * @param {any} part
   * @param {number} nesting
   */
  #writePart(part, nesting) {
    const form = this.#forms.get(part);
    if (this.#ids.has(part)) return tagged('reference', { id: this.#ids.get(part) });
    if (!form || nesting >= this.#limits.nesting) return this.#writeOpaque(part);
    const id = this.#shared.has(part) ? ++this.#counts.ids : undefined;
    if (id) this.#ids.set(part, id);
    const isLive = (form.isUnique || this.#inPlace.has(part)) && !/text|bytes|tuple/.test(form.kind);
    const live = this.#past ? this.#past.sent.get(part)?.live : isLive && this.parts.push(part);
    return this.#writeForm(form, nesting, this.#past?.existed(part) ?? true, { id, live });
  }

  /**
   * @param {Form} form
   * @param {number} nesting
   * @param {boolean} isOld Whether its object was there before the call.
   * @param {{id?: number, live?: number}} numbers
   */
  #writeForm({ kind, name, keys, items, text }, nesting, isOld, { id, live }) {
    if (kind === 'undefined') return tagged(kind, { name });
    const parts = items.map((item) => this.write(item, nesting + 1, isOld));
    let value = kind === 'text' || kind === 'bytes' ? stringify(text) : `[${parts.join()}]`;
    if (kind === 'map' || kind === 'object')
      value = `{${parts.map((part, i) => `${stringify(keys[i])}:${part}`).join()}}`;
    const isPlain = (kind === 'list' || kind === 'map') && !name && !id && !live;
    return isPlain && keys[0] !== '$kind' ? value : tagged(kind, { name, id, live, value });
  }

  /** @param {any} part */
  #writeOpaque(part) {
    if (isObject(part) && this.#isElsewhere?.(part)) return '"elsewhere"';
    let text = this.#opaque.get(part);
    if (text) return text;
    const sent = this.#past?.sent.get(part);
    const isData = isObject(part) && typeof part !== 'function' && kindOf(part) !== undefined;
    const isAsSent =
      sent?.$kind === 'opaque' &&
      !(isData && this.#past?.mayHaveChanged(part, (object) => this.has(object)));
    if (isAsSent) {
      text = stringify(sent);
    } else {
      const { name, ...facts } = isData ? this.#factsOfData(part) : this.#factsOf(part);
      const live = this.#past ? undefined : this.parts.push(part);
      text = tagged('opaque', { name, live, value: stringify(facts) });
    }
    this.#opaque.set(part, text);
    return text;
  }

  /**
   * @param {any} part
   * @returns {{name: string, why: string, code?: string, digest?: string}}
   */
  #factsOf(part) {
    if (typeof part === 'string') return { name: 'string', why: TOO_LARGE, digest: hashOf(part) };
    if (typeof part === 'symbol')
      return { name: 'symbol', why: 'it is a symbol', code: codeOfSymbol(part), digest: String(part) };
    if (isProxy(part)) return { name: 'Proxy', why: 'it is a proxy' };
    if (typeof part !== 'function') {
      const { name } = traitsOf(Reflect.getPrototypeOf(part));
      return { name, why: 'its state is out of reach' };
    }
    if (/^class\b/.test(sourceOf(part)))
      return { name: `class ${nameOf(part)}`, why: 'it is a class', digest: nameOf(part) };
    // Two versions of a function that a call has made may differ in their source and do the same.
    const code = !this.#past || isNative(part) ? codeOf(part) : undefined;
    return { name: 'function', why: 'it is a function', code };
  }

  /** @param {object} part */
  #factsOfData(part) {
    const { name } = traitsOf(Reflect.getPrototypeOf(part));
    this.#isCut = true;
    if (!this.#past || this.#isElsewhere) return { name, why: TOO_LARGE, digest: undefined };
    const past = { ...this.#past, sent: new Map() };
    const whole = new Encoder(past, undefined, (object) => object !== part && this.has(object));
    this.#counts.digested += whole.survey([part], DIGEST_VALUES - this.#counts.digested);
    const text = whole.write(part);
    return { name, why: TOO_LARGE, digest: whole.#isCut ? undefined : hashOf(text) };
  }

  /** @param {unknown[]} values */
  writeList(values) {
    return `[${values.map((value) => this.write(value)).join()}]`;
  }

  /** @param {[string, unknown][]} entries */
  writeEntries(entries) {
    return `{${entries.map(([name, value]) => `${stringify(name)}:${this.write(value)}`).join()}}`;
  }
}

module.exports = { Encoder };
