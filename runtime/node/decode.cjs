// From the JSON of src/base/value_encode.c to live values. Each is built beside the one that the
// origin's call had in its place. That one is used again if it is equal, so that it keeps its
// identity and whatever darn cannot see; and it is overwritten if it is live, or a part of what is.
'use strict';

const { runInThisContext } = require('node:vm');
const { CONTENT, ERROR_KEYS, GETTER, HOLE, Form, formOf, prototypes, symbols } = require('./form.cjs');
const { areSame, isObject, readState, traitsOf, writeState } = require('./state.cjs');

const { parse } = JSON;
const OwnDate = Date;
const TOKENS = /"(?:[^"\\]+|\\.)*"|-?Infinity|NaN|-?\d[\d.eE+-]{15,}/g;

/** The values cannot be built. */
class Unfit extends Error {}

/**
 * @typedef {import('./state.cjs').State} State
 * @typedef {{$kind: string, class?: string, id?: number, live?: number, value?: any}} Node
 * @typedef {{object: object, state: State, form: Form}} Old
 */

/**
 * Reads darn's JSON, which has numbers that JavaScript's lacks. Those become nodes of their own.
 * @param {string} text
 */
function parseOrder(text) {
  return parse(
    text.replace(TOKENS, (token) => (token[0] === '"' ? token : `{"$kind":"number","value":"${token}"}`)),
  );
}

/**
 * @param {any} json An array or an object.
 * @returns {Node}
 */
function nodeOf(json) {
  if (Array.isArray(json)) return { $kind: 'list', value: json };
  return typeof json.$kind === 'string' && isTagged(json) ? json : { $kind: 'map', value: json };
}

/** @param {object} json */
function isTagged(json) {
  return Object.keys(json)[0] === '$kind';
}

/**
 * @param {any} json
 * @returns {Generator<Node>}
 */
function* nodesIn(json) {
  if (!isObject(json)) return;
  const node = nodeOf(json);
  yield node;
  if (node.$kind !== 'opaque' && isObject(node.value))
    for (const item of Object.values(node.value)) yield* nodesIn(item);
}

/** @param {string} text */
function unescapeUnits(text) {
  return text.replace(/\\u([\da-f]{4})/g, (_, digits) => String.fromCharCode(parseInt(digits, 16)));
}

/** @type {(value: unknown, enumerable?: boolean) => PropertyDescriptor} */
const property = (value, enumerable = true) => ({ value, enumerable, writable: true, configurable: true });

/** Builds the values of one call. */
class Decoder {
  /** @type {Map<unknown, Node>} The live parts that were asked for, or their copies. */
  sent = new Map();
  /** @type {Map<number, unknown>} */
  #built = new Map();
  /** @type {Map<number | undefined, Node>} */
  #shared = new Map();
  /** @type {Set<object>} */
  #used = new Set();
  #realm;
  #parts;
  #find;
  #standIn;

  /**
   * @param {any} call
   * @param {any} realm The global object of the project's code.
   * @param {unknown[]} parts
   * @param {(name: string) => any} find Gives a variable in the function's scope.
   * @param {(part: unknown, node: Node) => unknown} standIn Gives what is passed for an opaque part.
   */
  constructor(call, realm, parts, find, standIn) {
    this.#standIn = standIn;
    this.#realm = realm;
    this.#parts = parts;
    this.#find = find;
    for (const node of nodesIn(call)) if (node.$kind !== 'reference') this.#shared.set(node.id, node);
  }

  /**
   * @param {any} json
   * @param {unknown} [old] What the origin has in its place.
   * @param {boolean} [isInPlace] Whether that may be overwritten.
   * @returns {unknown}
   */
  build(json, old, isInPlace = false) {
    if (!isObject(json)) return json;
    const node = nodeOf(json);
    const { $kind: kind, class: name, id, value } = node;
    if (id && this.#built.has(id)) return this.#built.get(id);
    if (kind === 'reference') return this.build(this.#shared.get(id), old, isInPlace);
    if (kind === 'undefined') return name === HOLE.name ? HOLE : undefined;
    if (kind === 'opaque') return this.#opaque(node);
    if (name === 'bigint') return BigInt(value.value ?? value);
    if (kind === 'number') return Number(value);
    if (name === 'UTF-16') return unescapeUnits(value);
    if (kind === 'text' && !name) return value;
    if (/^(null|boolean|integer|float)$/.test(kind)) return this.build(value ?? null);
    const object = this.#object(node, this.#match(node, old), isInPlace);
    if (id) this.#built.set(id, object);
    if (node.live) this.sent.set(object, node);
    return object;
  }

  /** @param {Node} node */
  #opaque(node) {
    const { class: name, live = 0, value: { code, why } = {} } = node;
    if (name === GETTER.name || name === 'private fields') return GETTER;
    const part = this.#parts[live - 1] ?? (code && runInThisContext(`(${code})`));
    if (!part) throw new Unfit(`a value of the class ${name} cannot be made, as ${why}`);
    const passed = this.#standIn(part, node);
    this.sent.set(part, node).set(passed, node);
    return passed;
  }

  /**
   * @param {Node} node
   * @param {unknown} old
   * @returns {Old | undefined}
   */
  #match(node, old) {
    const object = node.live ? this.#parts[node.live - 1] : this.#parts.includes(old) ? null : old;
    if (!isObject(object) || Form.is(object) || this.#used.has(object)) return undefined;
    const state = readState(object);
    const form = state && formOf(object, state);
    if (!state || form?.kind !== node.$kind || form.name !== (node.class ?? '')) return undefined;
    this.#used.add(object);
    return { object, state, form };
  }

  /**
   * @param {Node} node
   * @param {Old | undefined} old
   * @param {boolean} isInPlace
   */
  #object(node, old, isInPlace) {
    const hasKeys = node.$kind === 'map' || node.$kind === 'object';
    const { [CONTENT]: inner, ...fields } = hasKeys ? node.value : { [CONTENT]: node };
    const content = inner === undefined ? undefined : nodeOf(inner);
    const oldContent = hasKeys ? old?.form.items[old.form.keys.indexOf(CONTENT)] : old?.form;
    const overwrites = Boolean(isInPlace || node.live || node.id);
    const isFixed = content && (content.$kind !== 'list' || /Array$/.test(content.class ?? ''));
    let object = old?.object ?? (isFixed ? undefined : this.#blank(node, content));
    if (node.id && object) this.#built.set(node.id, object);

    const items = content ? this.#items(content, oldContent, overwrites) : [];
    const keys = Object.keys(fields);
    const oldField = (/** @type {string} */ key) => old?.form.items[old.form.keys.indexOf(key)];
    const values = keys.map((key) => this.build(fields[key], oldField(key), overwrites));
    const keepsContent = !content || (oldContent && areSame(items, flatItems(oldContent)));
    const oldKeys = old?.form.keys.filter((key) => key !== CONTENT) ?? [];
    const oldValues = oldKeys.map(oldField).map((item) => (Form.is(item) ? GETTER : item));
    if (old && keepsContent && areSame(keys, oldKeys) && areSame(values, oldValues)) return old.object;

    const mayOverwrite = overwrites && !Object.isFrozen(object) && (keepsContent || !isFixed);
    if (!object || (old && !mayOverwrite)) object = this.#blank(node, content, items, old);
    const kept = object === old?.object ? old : undefined;
    if (!fill(object, kept, isFixed ? undefined : content && items, keys, values))
      throw new Unfit(`an object of the class ${node.class ?? 'Object'} cannot be given such fields`);
    const isFrozen = /^frozen/.test((content ?? node).class ?? '') || (old && Object.isFrozen(old.object));
    return isFrozen ? Object.freeze(object) : object;
  }

  /**
   * The keys and the values of a Map come in turn.
   * @param {Node} content
   * @param {Form | undefined} old
   * @param {boolean} isInPlace
   * @returns {unknown[]}
   */
  #items({ class: name, value }, old, isInPlace) {
    if (typeof value === 'string') return [value];
    const olds = old ? flatItems(old) : [];
    const pairOf = (/** @type {any} */ json) => {
      const pair = isObject(json) && nodeOf(json).value;
      if (!Array.isArray(pair) || pair.length !== 2) throw new Unfit('a Map can hold only pairs');
      return pair;
    };
    /** @type {unknown[]} */
    const items = name === 'Map' ? value.flatMap(pairOf) : value;
    return items.map((item, i) => this.build(item, olds[i], isInPlace));
  }

  /**
   * A new object, with its content if that cannot change.
   * @param {Node} node
   * @param {Node | undefined} content
   * @param {any[]} [items]
   * @param {Old} [old]
   * @returns {object}
   */
  #blank({ $kind: kind, class: name = '' }, content, items = [], old = undefined) {
    const realm = this.#realm;
    const made = content && this.#makeContent(content, items);
    if (kind === 'map') return name.includes('null') ? Object.create(null) : new realm.Object();
    if (kind !== 'object') return made;
    const prototype =
      old?.state.prototype ?? prototypes.get(name) ?? (this.#find(name) ?? realm[name])?.prototype;
    const traits = isObject(prototype) && traitsOf(prototype);
    if (!traits || name.startsWith('function ')) throw new Unfit(`there is no class ${name}`);
    if (traits.hides || traits.cells.length > 0)
      throw new Unfit(`only its constructor can make an object of the class ${name}`);
    return Object.setPrototypeOf(made ?? (traits.builtIn.endsWith('Error') ? new Error() : {}), prototype);
  }

  /**
   * @param {Node} content
   * @param {any[]} items
   */
  #makeContent({ $kind: kind, class: name = '' }, items) {
    const realm = this.#realm;
    const [text] = items;
    if (kind === 'bytes') {
      const bytes = new realm.Uint8Array(Buffer.from(text, 'hex'));
      if (name === 'Uint8Array') return bytes;
      if (name === 'DataView') return new realm.DataView(bytes.buffer);
      return name.endsWith('ArrayBuffer') ? bytes.buffer : Buffer.from(bytes.buffer);
    }
    const end = kind === 'text' ? text.lastIndexOf('/') : 0;
    if (name === 'RegExp') return new realm.RegExp(text.slice(1, end), text.slice(end + 1));
    if (name === 'Date') return Object.setPrototypeOf(new OwnDate(text), realm.Date.prototype);
    if (name === 'URL' || name === 'URLSearchParams') return new globalThis[name](text);
    if (name === 'Object') return realm.Object(text);
    if (name === 'Map' || name === 'Set') return new realm[name]();
    if (/.Array$/.test(name) && realm[name]) return new realm[name](items);
    if (name === '' || name === 'frozen') return new realm.Array(...(kind === 'tuple' ? items : []));
    throw new Unfit(`there is no class ${name}`);
  }
}

/**
 * @param {Form} form
 * @returns {unknown[]}
 */
function flatItems({ kind, name, items, text }) {
  if (kind === 'text' || kind === 'bytes') return [text];
  return name === 'Map' ? items.flatMap((pair) => pair.items) : items;
}

/**
 * Gives an object its items and its fields. What its form leaves out stays as it is.
 * @param {object} object
 * @param {Old | undefined} old The same object, unless it is new.
 * @param {unknown[] | undefined} items
 * @param {string[]} keys
 * @param {unknown[]} values
 */
function fill(object, old, items, keys, values) {
  const state = old?.state ?? readState(object);
  if (!state) return false;
  const before = new Map(state.keys.map((key, i) => [key, state.properties[i]]));
  const isArray = state.kind === 'array';
  /** @type {Map<string | symbol, PropertyDescriptor | undefined>} */
  const after = new Map();
  const hidden = [...state.hidden];
  if (isArray && items) {
    for (const [i, item] of items.entries())
      if (item !== HOLE) after.set(`${i}`, item === GETTER ? before.get(`${i}`) : property(item));
    after.set('length', { value: items.length });
  }
  keys.forEach((key, i) => {
    const at = old?.form.keys.indexOf(key) ?? -1;
    const place = at < 0 ? (symbols.get(key) ?? unescapeKey(key)) : old?.form.places[at];
    if (typeof place === 'number') hidden[place] = values[i];
    if (typeof place === 'number' || place === undefined) return;
    const isEnumerable = state.kind !== 'error' || !ERROR_KEYS.includes(key);
    const changed = { ...property(undefined, isEnumerable), ...before.get(place), value: values[i] };
    after.set(place, values[i] === GETTER ? before.get(place) : changed);
  });
  for (const [key, left] of before)
    if (!after.has(key) && !old?.form.places.includes(key) && !(isArray && /^\d+$/.test(String(key))))
      after.set(key, left);
  const properties = /** @type {PropertyDescriptor[]} */ ([...after.values()]);
  if (properties.some((each) => !each || (each.get && 'value' in each))) return false;
  const slots = items && !isArray ? items : state.slots;
  return writeState(object, { ...state, keys: [...after.keys()], properties, hidden, slots });
}

/** @param {string} key */
function unescapeKey(key) {
  return key.replace(/\\u(0000|d[89a-f][\da-f]{2})/g, unescapeUnits);
}

module.exports = { Decoder, Unfit, nodesIn, parseOrder };
