// How an object is spelt as a value of darn's; src/base/value_encode.c has the kinds.
//
//   array, Set, typed array   a list; the last two have their class, and a hole is an undefined "hole"
//   Map                       a list of pairs with that class
//   plain object              a map, whose class may be "frozen", "null prototype" or both
//   instance, error           an object; a field may be named "#private" or "Symbol(description)"
//   Date, RegExp, URL, ...    a text with that class
//   Buffer, Uint8Array, ...   bytes with that class
//
// One that has both such a content and fields, or is of a subclass, is an object whose first field
// is CONTENT.
'use strict';

const { UNSET, dataOf, isObject, nameOf, traitsOf } = require('./state.cjs');

const CONTENT = '[[value]]';
const ERROR_KEYS = ['message', 'cause', 'errors'];
const RAW_BYTES = ['Uint8Array', 'ArrayBuffer', 'SharedArrayBuffer', 'DataView'];
const isoText = Date.prototype.toISOString;
const OwnDate = Date;

/** @typedef {import('./state.cjs').State} State */

/** One level of a value. An item is a value of the program's, or a form that stands for none. */
class Form {
  #isForm = true;
  /** @type {string[]} */
  keys = [];
  /** @type {(string | symbol | number | undefined)[]} For each key: a property's, or a cell's index. */
  places = [];
  /** Of a text or of bytes; why a value is opaque. */
  text = '';
  /** A copy of the object would lack something. */
  isUnique = false;

  /**
   * @param {string} kind
   * @param {string} [name] The class.
   * @param {any[]} [items]
   */
  constructor(kind, name = '', items = []) {
    this.kind = kind;
    this.name = name;
    this.items = items;
  }

  /**
   * Unlike `instanceof`, this runs no trap of a proxy.
   * @param {unknown} value
   * @returns {value is Form}
   */
  static is(value) {
    return isObject(value) && #isForm in value && value.#isForm;
  }

  /**
   * @param {string} key
   * @param {unknown} item
   * @param {Form['places'][0]} [place]
   */
  add(key, item, place) {
    // Two symbols, or the private fields of two classes, may have one name.
    while (typeof place !== 'string' && this.keys.includes(key)) key += "'";
    this.keys.push(key);
    this.items.push(item);
    this.places.push(place);
  }
}

/** @type {(kind: string, name: string, text: string) => Form} */
const textual = (kind, name, text) => Object.assign(new Form(kind, name), { text });

const HOLE = new Form('undefined', 'hole');
const GETTER = textual('opaque', 'getter', 'it is a getter');
const PRIVATE = textual('opaque', 'private fields', 'only their own class can read them');

/** @type {Map<string, symbol>} Those that have been met as keys. */
const symbols = new Map();
/** @type {Map<string, object>} The prototypes that have been met, by the name of their class. */
const prototypes = new Map();

/** @type {(text: string, units: RegExp) => string} */
const escapeUnits = (text, units) =>
  text.replace(units, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** @param {string | symbol} key */
function spell(key) {
  if (typeof key === 'string') return escapeUnits(key, /[\0\p{Cs}]/gu);
  symbols.set(String(key), key);
  return String(key);
}

/** @param {string | symbol} key */
function isIndex(key) {
  return typeof key === 'string' && String(Number(key) >>> 0) === key;
}

/**
 * @param {object} array
 * @param {State} state
 */
function itemsOfArray(array, { keys, properties }) {
  const items = Array(dataOf(array, 'length')).fill(HOLE);
  keys.forEach((key, i) => {
    if (isIndex(key)) items[Number(key)] = 'value' in properties[i] ? properties[i].value : GETTER;
  });
  return items;
}

/**
 * @param {string} bytes
 * @param {import('./state.cjs').Traits} traits
 */
function formOfBytes(bytes, { name, builtIn }) {
  const buffer = Buffer.from(bytes, 'latin1');
  if (RAW_BYTES.includes(builtIn))
    return textual('bytes', name === 'Buffer' ? name : builtIn, buffer.toString('hex'));
  const Numbers = Reflect.get(globalThis, builtIn);
  return new Form('list', builtIn, [...new Numbers(new Uint8Array(buffer).buffer)]);
}

/**
 * @param {object} object
 * @param {State} state
 */
function contentOf(object, state) {
  const { kind, slots } = state;
  const [first] = slots;
  switch (kind) {
    case 'array':
      return new Form('list', Object.isFrozen(object) ? 'frozen' : '', itemsOfArray(object, state));
    case 'Set':
      return new Form('list', kind, slots);
    case 'Map': {
      const keys = slots.filter((_, i) => i % 2 === 0);
      return new Form('list', kind, keys.map((key, i) => new Form('tuple', '', [key, slots[2 * i + 1]])));
    }
    case 'Date':
      return textual('text', kind, Number.isNaN(first) ? '' : isoText.call(new OwnDate(first)));
    case 'RegExp':
      return textual('text', kind, `/${first}/${slots[1]}`);
    case 'URL':
    case 'URLSearchParams':
      return textual('text', kind, first);
    case 'boxed':
      return new Form('tuple', 'Object', slots);
    case 'bytes':
      return formOfBytes(first, traitsOf(state.prototype));
    default:
      return undefined;
  }
}

/**
 * Node's HTTP server keeps its Date header for a second. Two runs of one version would then agree
 * on it, and it would be taken for a difference from the other.
 * @param {string | symbol} key
 * @param {unknown} value
 */
function undated(key, value) {
  const isHead = (key === '_header' || key === 'data') && typeof value === 'string';
  if (!isHead || !value.startsWith('HTTP/1.')) return value;
  return value.replace(/\r\nDate: .*/, '\r\nDate: Thu, 01 Jan 1970 00:00:00 GMT');
}

/**
 * What is not enumerable is left out, as are the methods of a function.
 * @param {Form} form
 * @param {State} state
 */
function addFields(form, { kind, keys, properties, cells, hidden, prototype }) {
  keys.forEach((key, i) => {
    const { value, enumerable } = properties[i];
    if (kind === 'array' && (key === 'length' || isIndex(key))) return;
    const isShown = enumerable || (kind === 'error' && ERROR_KEYS.includes(String(key)));
    form.isUnique ||= !isShown || typeof key === 'symbol' || !('value' in properties[i]);
    if (isShown && !(kind === 'function' && typeof value === 'function'))
      form.add(spell(key), 'value' in properties[i] ? undated(key, value) : GETTER, key);
  });
  cells.forEach(([name], i) => hidden[i] !== UNSET && form.add(name, hidden[i], i));
  if (kind !== 'boxed' && traitsOf(prototype).hides) form.add('#', PRIVATE);
}

/**
 * @param {object} object
 * @param {State} state
 */
function formOf(object, state) {
  const { kind, prototype } = state;
  const { name, depth } = traitsOf(prototype);
  const content = contentOf(object, state);
  const form = new Form('object', kind === 'function' ? `function ${nameOf(object)}` : name);
  if (content) form.add(CONTENT, content);
  addFields(form, state);
  const isSubclass = content?.kind === 'list' && kind !== 'bytes' && depth > 2;
  if (content && form.items.length === 1 && !isSubclass) return content;
  if (kind === 'object' && depth <= 1 && name === 'Object') {
    const isFrozen = !state.isExtensible && Object.isFrozen(object);
    form.kind = 'map';
    form.name = [isFrozen && 'frozen', !prototype && 'null prototype'].filter(Boolean).join(' ');
    return form;
  }
  if (prototype && name !== 'Object' && kind !== 'function') prototypes.set(name, prototype);
  form.isUnique = true;
  return form;
}

module.exports = { CONTENT, ERROR_KEYS, GETTER, HOLE, Form, escapeUnits, formOf, prototypes, symbols };
