// What an object holds, read and written without running any of the project's code.
'use strict';

const { types } = require('node:util');
const { privateFieldsOf } = require('./private_fields.cjs');

const { apply, defineProperty, deleteProperty, getPrototypeOf, isExtensible, ownKeys } = Reflect;
const { getOwnPropertyDescriptor: descriptorOf, setPrototypeOf } = Reflect;
const functionSource = Function.prototype.toString;
const { env } = process;

/** Stands for a variable or a private field that has no value yet. */
const UNSET = Symbol('unset');
const BYTES_PER_VALUE = 64;
// Own properties that only the handles of Node and the nodes of jsdom have.
const HANDLE_KEYS = /^(_idleTimeout|_onImmediate|Symbol\((kHandle|impl|handle_onclose|state symbol)\))$/;

/**
 * @typedef {[name: string, get: (owner: any) => unknown, set?: (owner: any, value: any) => void]} Cell
 *   A variable or a private field, which only code in its own scope can reach.
 *
 * @typedef {object} Traits What a prototype says of its objects.
 * @property {string} name Of the class.
 * @property {string} builtIn The nearest class that the engine or Node defines.
 * @property {number} depth How many prototypes they have.
 * @property {Cell[]} cells
 * @property {boolean} hides They have private fields besides.
 *
 * @typedef {object} State
 * @property {string} kind A key of SLOTS, "array", "error", "function" or "object".
 * @property {object | null} prototype
 * @property {boolean} isExtensible
 * @property {(string | symbol)[]} keys
 * @property {PropertyDescriptor[]} properties
 * @property {Cell[]} cells
 * @property {unknown[]} hidden The values of the cells.
 * @property {any[]} slots What a built-in class holds.
 */

/** @type {WeakMap<object, Cell[]>} By prototype, or by the object itself. */
const cellsByOwner = new WeakMap();
/** @type {WeakMap<object, Traits>} */
const knownTraits = new WeakMap();
/** @type {Traits} */
const NO_TRAITS = { name: 'Object', builtIn: 'Object', depth: 0, cells: [], hides: false };

/** @type {(value: unknown) => value is object} */
const isObject = (value) => (typeof value === 'object' ? value !== null : typeof value === 'function');
/** @type {(object: object, key: PropertyKey) => any} */
const dataOf = (object, key) => descriptorOf(object, key)?.value;
/** @type {(code: Function) => string} */
const sourceOf = (code) => apply(functionSource, code, []);
/** @type {(code: Function) => boolean} */
const isNative = (code) => /^function \w+\(\) { \[native code] }$/.test(sourceOf(code));

/** @param {object} code */
function nameOf(code) {
  const name = dataOf(code, 'name');
  return typeof name === 'string' ? name : '';
}

/**
 * A method or a getter of a built-in class, as a function of the object.
 * @param {object} prototype
 * @param {string} key
 * @returns {(object: object, ...operands: any[]) => any}
 */
function intrinsic(prototype, key, isSetter = false) {
  const { get, set, value } = /** @type {PropertyDescriptor} */ (descriptorOf(prototype, key));
  const code = isSetter ? set : (get ?? value);
  return (object, ...operands) => apply(code, object, operands);
}

/** @param {object} prototype */
function viewReader(prototype) {
  const parts = ['buffer', 'byteOffset', 'byteLength'].map((key) => intrinsic(prototype, key));
  return (/** @type {object} */ view) =>
    Buffer.from(parts[0](view), parts[1](view), parts[2](view));
}

const typedBytes = viewReader(Object.getPrototypeOf(Uint8Array.prototype));
const viewBytes = viewReader(DataView.prototype);

/** @param {any} object The result shares its memory. */
function bytesOf(object) {
  if (types.isAnyArrayBuffer(object)) return Buffer.from(object);
  return types.isDataView(object) ? viewBytes(object) : typedBytes(object);
}

/**
 * @param {object} prototype
 * @param {string} adder
 * @param {number} width How many slots an entry has.
 */
function collection(prototype, adder, width) {
  const [list, clear, add, size] = [width > 1 ? 'entries' : 'values', 'clear', adder, 'size'].map(
    (key) => intrinsic(prototype, key),
  );
  return {
    size: (/** @type {object} */ object) => size(object) * width,
    read: (/** @type {object} */ object) => [...list(object)].flat(width - 1),
    /** @type {(object: object, slots: unknown[]) => void} */
    write(object, slots) {
      clear(object);
      for (let at = 0; at < slots.length; at += width) add(object, ...slots.slice(at, at + width));
    },
  };
}

const [getTime, setTime] = ['getTime', 'setTime'].map((key) => intrinsic(Date.prototype, key));
const [getSource, getFlags] = ['source', 'flags'].map((key) => intrinsic(RegExp.prototype, key));
const [getHref, setHref] = [false, true].map((sets) => intrinsic(URL.prototype, 'href', sets));
const [queryText, queryKeys, dropQuery, addQuery] = ['toString', 'keys', 'delete', 'append'].map(
  (key) => intrinsic(URLSearchParams.prototype, key),
);

/**
 * @type {Record<string, {read(object: any): any[], write?(object: any, slots: any[]): void,
 *   size?(object: any): number, isAll?: boolean}>} With `isAll`, its own properties do not count.
 */
const SLOTS = {
  Map: collection(Map.prototype, 'set', 2),
  Set: collection(Set.prototype, 'add', 1),
  Date: { read: (date) => [getTime(date)], write: (date, [time]) => setTime(date, time) },
  RegExp: { read: (pattern) => [getSource(pattern), getFlags(pattern)] },
  URL: { read: (url) => [getHref(url)], write: (url, [text]) => setHref(url, text), isAll: true },
  URLSearchParams: {
    read: (query) => [queryText(query)],
    write(query, [text]) {
      for (const key of [...queryKeys(query)]) dropQuery(query, key);
      for (const pair of new URLSearchParams(text)) addQuery(query, ...pair);
    },
    isAll: true,
  },
  boxed: {
    read: (box) => [intrinsic(Reflect.get(globalThis, builtInOf(box)).prototype, 'valueOf')(box)],
    isAll: true,
  },
  bytes: {
    size: (object) => Math.ceil(bytesOf(object).length / BYTES_PER_VALUE),
    read: (object) => [bytesOf(object).toString('latin1')],
    write: (object, [text]) => void bytesOf(object).write(text, 'latin1'),
    isAll: true,
  },
};

/**
 * @param {object | null} prototype
 * @returns {Traits}
 */
function traitsOf(prototype) {
  if (prototype === null) return NO_TRAITS;
  if (types.isProxy(prototype)) return { ...NO_TRAITS, builtIn: 'Proxy' };
  const known = knownTraits.get(prototype);
  if (known) return known;
  const above = traitsOf(getPrototypeOf(prototype));
  const traits = { ...above, depth: above.depth + 1 };
  let cells = cellsByOwner.get(prototype);
  const made = dataOf(prototype, 'constructor');
  const tag = dataOf(prototype, Symbol.toStringTag);
  if (typeof tag === 'string' && /Iterator|Generator/.test(tag)) {
    traits.name = traits.builtIn = tag;
  } else if (typeof made === 'function' && !types.isProxy(made)) {
    traits.name = nameOf(made) || above.name;
    if (isNative(made) || made === URL || made === URLSearchParams) traits.builtIn = traits.name;
    else if (!(cells ??= privateFieldsOf(sourceOf(made), above.cells))) traits.hides = true;
  }
  traits.cells = [...above.cells, ...(cells ?? [])];
  knownTraits.set(prototype, traits);
  return traits;
}

/** @type {(object: object) => string} */
const builtInOf = (object) => traitsOf(getPrototypeOf(object)).builtIn;

/**
 * Undefined for what darn cannot look into.
 * @param {object} object
 * @returns {string | undefined}
 */
function kindOf(object) {
  if (types.isProxy(object)) return undefined;
  if (typeof object === 'function') return 'function';
  if (Array.isArray(object)) return 'array';
  if (types.isDate(object)) return 'Date';
  const builtIn = builtInOf(object);
  if (builtIn === 'Object' || builtIn === 'Array') return isHandle(object) ? undefined : 'object';
  if (builtIn.endsWith('Error')) return 'error';
  if (builtIn.startsWith('URL') || Reflect.get(types, `is${builtIn}`)?.(object))
    if (builtIn in SLOTS) return builtIn;
  if (types.isBoxedPrimitive(object)) return 'boxed';
  return types.isArrayBufferView(object) || types.isAnyArrayBuffer(object) ? 'bytes' : undefined;
}

/** @param {object} object */
function isHandle(object) {
  if (object === env || types.isModuleNamespaceObject(object) || types.isExternal(object)) return true;
  const has = (/** @type {string} */ key) => descriptorOf(object, key) !== undefined;
  if (has('globalThis')) return true;
  if (traitsOf(getPrototypeOf(object)).depth <= 1) return false;
  if ((has('_handle') && has('_events')) || (has('exports') && has('children'))) return true;
  return ownKeys(object).some((key) => HANDLE_KEYS.test(String(key)));
}

/**
 * @param {object} object
 * @param {string} kind
 */
function keysOf(object, kind) {
  if (SLOTS[kind]?.isAll) return [];
  if (kind === 'function') return Object.keys(object);
  // Reading an error's stack would run whatever prepares stack traces.
  return kind === 'error' ? ownKeys(object).filter((key) => key !== 'stack') : ownKeys(object);
}

/**
 * @param {object} owner
 * @param {Cell} cell
 */
function readCell(owner, [, get]) {
  try {
    return get(owner);
  } catch {
    return UNSET;
  }
}

/**
 * Undefined when darn cannot look into the object, or it holds more than `most` values.
 * @param {object} object
 * @returns {State | undefined}
 */
function readState(object, most = Infinity, kind = kindOf(object)) {
  try {
    if (!kind || (kind === 'array' && dataOf(object, 'length') > most)) return undefined;
    const keys = keysOf(object, kind);
    if (keys.length + (SLOTS[kind]?.size?.(object) ?? 0) > most) return undefined;
    const prototype = getPrototypeOf(object);
    const isPrototype = kind === 'object' && dataOf(object, 'constructor') !== undefined;
    const cells = (!isPrototype && cellsByOwner.get(object)) || traitsOf(prototype).cells;
    return {
      kind,
      prototype,
      isExtensible: isExtensible(object),
      keys,
      properties: keys.map((key) => descriptorOf(object, key) ?? {}),
      cells,
      hidden: cells.map((cell) => readCell(object, cell)),
      slots: SLOTS[kind]?.read(object) ?? [],
    };
  } catch {
    return undefined; // a detached buffer, or what only inherits from a built-in class
  }
}

/** @param {State} state */
function sizeOf({ kind, keys, hidden, slots }) {
  const inner = kind === 'bytes' ? Math.ceil(slots[0].length / BYTES_PER_VALUE) : slots.length;
  return keys.length + hidden.length + inner;
}

/** @type {(a: unknown[], b: unknown[]) => boolean} */
const areSame = (a, b) => a.length === b.length && a.every((item, i) => Object.is(item, b[i]));

/** @type {(a: PropertyDescriptor, b: PropertyDescriptor) => boolean} */
const isSameProperty = (a, b) =>
  Object.is(a.value, b.value) &&
  a.get === b.get &&
  a.set === b.set &&
  a.writable === b.writable &&
  a.enumerable === b.enumerable;

/** @type {(a: State, b: State) => boolean} */
const isSameState = (a, b) =>
  a.prototype === b.prototype &&
  a.isExtensible === b.isExtensible &&
  areSame(a.keys, b.keys) &&
  a.properties.every((property, i) => isSameProperty(property, b.properties[i])) &&
  areSame(a.hidden, b.hidden) &&
  areSame(a.slots, b.slots);

/**
 * @param {object} owner
 * @param {Cell} cell
 * @param {unknown} value
 */
function writeCell(owner, cell, value) {
  if (Object.is(readCell(owner, cell), value)) return true;
  try {
    cell[2]?.(owner, value === UNSET ? undefined : value);
  } catch {
    return value === UNSET;
  }
  return cell[2] !== undefined || value === UNSET;
}

/**
 * Says whether all of it could be written. A constant cannot, nor what is frozen.
 * @param {object} object
 * @param {State} state
 */
function writeState(object, { kind, prototype, keys, properties, cells, hidden, slots }) {
  const present = keysOf(object, kind);
  const moved = present.findIndex((key, i) => key !== keys[i]);
  // Those after the first that is out of place go too, and come back in their order.
  const kept = moved < 0 ? [] : present.slice(moved).filter((key) => !deleteProperty(object, key));
  const steps = [
    kept.every((key) => keys.includes(key)),
    setPrototypeOf(object, prototype),
    ...keys.map((key, i) => defineProperty(object, key, properties[i])),
    ...cells.map((cell, i) => writeCell(object, cell, hidden[i])),
  ];
  const { read, write } = SLOTS[kind] ?? {};
  if (read && !areSame(read(object), slots)) write?.(object, slots);
  return !steps.includes(false) && (!read || areSame(read(object), slots));
}

/**
 * Makes cells a part of the state of an object, or of all that have it as their prototype.
 * @param {object} owner
 * @param {Cell[]} cells
 */
function addCells(owner, cells) {
  cellsByOwner.set(owner, cells);
  return owner;
}

module.exports = {
  UNSET,
  addCells,
  areSame,
  bytesOf,
  dataOf,
  isNative,
  isObject,
  isSameState,
  kindOf,
  nameOf,
  readState,
  sizeOf,
  sourceOf,
  traitsOf,
  writeState,
};
