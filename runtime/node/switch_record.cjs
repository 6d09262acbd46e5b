// Values for the record: how they are written, and how they are read without running the user's
// code. A reader throws where that is not possible.
'use strict';

const { isMap, isProxy, isSet, isTypedArray } = require('node:util').types;

// WireKind of wire.h.
const KINDS = { unknown: 0, number: 6, boolean: 7, null: 8, undefined: 9, string: 10, object: 11 };
const LONGEST_STRING = 4096;
const LONGEST_SEARCH = 64;
const UNREADABLE = new Error('the value cannot be read safely');

const real = new Float64Array(1);
const realWords = new Uint32Array(real.buffer);
const sourceOf = Function.prototype.toString;

/**
 * The words of a WireValue. The hash is that of src/lang/js/formula.c.
 * @param {string} text
 */
function stringWords(text) {
  if (text.length > LONGEST_STRING) return unknownWords();
  if (text.length === 0) return [KINDS.string, 0, 0, 0];
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  for (let i = 0; i < text.length; i++) {
    low = Math.imul(low ^ text.charCodeAt(i), 0x01000193);
    high = Math.imul(high ^ (high >>> 15) ^ low, 0x85ebca6b);
  }
  return [KINDS.string, 0, low >>> 0, (high | 1) >>> 0];
}

function unknownWords() {
  return [KINDS.unknown, 0, 0, 0];
}

/** @param {unknown} value */
function wordsOf(value) {
  switch (typeof value) {
    case 'number':
      real[0] = value;
      return Number.isNaN(value)
        ? [KINDS.number, 0, 0, 0x7ff80000]
        : [KINDS.number, 0, realWords[0], realWords[1]];
    case 'string':
      return stringWords(value);
    case 'undefined':
      return [KINDS.undefined, 0, 0, 0];
    case 'boolean':
      return [KINDS.boolean, 0, Number(value), 0];
    default:
      return value === null ? [KINDS.null, 0, 0, 0] : [KINDS.object, 0, value ? 1 : 0, 0];
  }
}

/**
 * Refuses an object, whose conversion would call its methods.
 * @template T
 * @param {T} value
 */
function primitive(value) {
  if (Object(value) === value) throw UNREADABLE;
  return value;
}

/**
 * Whether it is the engine's own function of that name, in any context.
 * @param {unknown} code
 * @param {string} name
 * @returns {code is Function}
 */
function isBuiltIn(code, name) {
  return (
    typeof code === 'function' && sourceOf.call(code) === `function ${name}() { [native code] }`
  );
}

/**
 * @param {unknown} object
 * @param {PropertyKey} key
 * @returns {unknown}
 */
function property(object, key) {
  if (object === null || object === undefined) throw UNREADABLE;
  primitive(key);
  for (let owner = Object(object); owner; owner = Object.getPrototypeOf(owner)) {
    if (isProxy(owner)) throw UNREADABLE;
    const found = Object.getOwnPropertyDescriptor(owner, key);
    if (!found) continue;
    if ('value' in found) return found.value;
    const isMeasure = isMap(object) || isSet(object) || isTypedArray(object);
    const getter = isMeasure ? found.get : undefined;
    if (!isBuiltIn(getter, `get ${String(key)}`)) throw UNREADABLE;
    return getter.call(object);
  }
  return undefined;
}

/**
 * Calls one of the built-in methods that darn knows to change nothing.
 * @param {unknown} object
 * @param {string} name
 * @param {unknown[]} operands
 */
function method(object, name, ...operands) {
  const code = property(object, name);
  if (!isBuiltIn(code, name)) throw UNREADABLE;
  if (Array.isArray(object)) {
    if (object.length > LONGEST_SEARCH) throw UNREADABLE;
    for (let i = 0; i < object.length; i++) property(object, i);
  } else if (!isMap(object) && !isSet(object)) {
    primitive(object);
  }
  return code.apply(object, operands.map(primitive));
}

module.exports = { wordsOf, unknownWords, primitive, property, method };
