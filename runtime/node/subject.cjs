// A `program:` or `function:` subject, for src/run/runners/node/subject.c.
//
//   subject.cjs check SHELF FILE...      compiles the files
//   subject.cjs run SHELF FILE [NAME]    runs the program, or calls the function, once
//   subject.cjs serve SHELF FILE [NAME]  does so for each trial
'use strict';

const { readFileSync, writeFileSync } = require('node:fs');
const path = require('node:path');
const { isMap, isSet, isTypedArray } = require('node:util').types;
const { Loader } = require('./subject_loader.cjs');

const RAISED = 124; // as in wire.h
const CANNOT_CALL = 125; // as in subject.c
const UNSETTLED = 13; // as Node has it for a module that awaits for ever
const MOST_PRINTED = 32 << 10;
const PEEK = '__darnPeek';

/** What the function has printed, when that is heard. @type {string | undefined} */
let printed;

/**
 * @param {string} _key
 * @param {unknown} value
 */
function asJson(_key, value) {
  if (typeof value === 'bigint')
    return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (isMap(value)) return Object.fromEntries(value);
  return isSet(value) || isTypedArray(value) ? [...value] : value;
}

/**
 * Keeps apart the numbers that JSON turns into null.
 * @param {string} key
 * @param {unknown} value
 */
function asExactJson(key, value) {
  return typeof value === 'number' && !Number.isFinite(value) ? String(value) : asJson(key, value);
}

/**
 * @param {string} line
 * @param {number} code
 */
function answer(line, code) {
  writeFileSync(1, `${line}\n`);
  process.exit(code);
}

/** Ends a call that raised an exception, given the name of its class. */
let raise = (/** @type {string} */ name) => answer(`\n${name}`, RAISED);

function readArguments() {
  try {
    return JSON.parse(readFileSync(0, 'utf8'));
  } catch {
    return undefined;
  }
}

/**
 * The function that a dotted name means, at the file's top level or else among its exports.
 * @param {string} name
 * @param {any} exports
 * @returns {Function | undefined}
 */
function findFunction(name, exports) {
  const [first, ...rest] = name.split('.');
  let owner;
  let value = Reflect.get(globalThis, PEEK)?.();
  if (value === undefined) [owner, value] = [exports, exports?.[first]];
  if (value === undefined && (first === 'default' || exports?.name === first)) value = exports;
  for (const key of rest) [owner, value] = [value, value?.[key]];
  return typeof value === 'function' ? value.bind(owner) : undefined;
}

/**
 * What a call did besides giving a result.
 * @param {string} given
 * @param {unknown[]} operands
 */
function effects(given, operands) {
  const left = JSON.stringify(operands, asJson);
  const prints = printed ? `\nprints ${JSON.stringify(printed)}` : '';
  return `${left === given ? '' : `\nleaves ${left}`}${prints}`;
}

/** @param {unknown} chunk */
function overhear(chunk) {
  if (printed !== undefined && printed.length < MOST_PRINTED) printed += String(chunk);
  return true;
}

/**
 * @param {InstanceType<typeof Loader>} loader
 * @param {string} name
 * @param {boolean} hears
 */
async function callFunction(loader, name, hears) {
  const operands = readArguments();
  if (!Array.isArray(operands)) answer('the input is not a JSON array of arguments', CANNOT_CALL);
  process.exitCode = UNSETTLED;
  const subject = findFunction(name, (await loader.run(false)).exports);
  if (!subject) return answer(`the file defines no function ${name}`, CANNOT_CALL);
  let line;
  const given = hears ? JSON.stringify(operands) : '';
  printed = hears ? '' : undefined;
  try {
    const result = await subject(...operands);
    line = JSON.stringify(result, hears ? asExactJson : asJson) ?? 'null';
    if (hears && typeof result === 'number' && !Number.isFinite(result)) line = String(result);
    if (hears && line === 'null') line += effects(given, operands);
  } catch (error) {
    return raise(String(Object(error).constructor?.name || 'Object'));
  }
  return answer(line, 0);
}

/**
 * For a trial that has an order for the function's hook, in place of an input.
 * @param {InstanceType<typeof Loader>} loader
 * @param {string} name
 * @param {typeof import('./hook.cjs')} hook
 */
async function followOrder(loader, name, hook) {
  hook.forget();
  hook.offer(findFunction(name, (await loader.run(false)).exports));
}

/**
 * @param {string} shelf
 * @param {string[]} files
 */
function check(shelf, files) {
  const loader = new Loader('', shelf, '');
  for (const file of files) {
    try {
      loader.compile(path.resolve(file));
    } catch (error) {
      const { code, stack } = Object(error);
      console.error(`${file}: ${code ?? ''}\n${String(stack).replace(/\n +at .*/g, '')}`);
      process.exitCode = 1;
    }
  }
}

/**
 * @param {string} mode
 * @param {string} shelf
 * @param {string} file
 * @param {string} [name]
 */
function start(mode, shelf, file, name) {
  const first = name?.split('.')[0];
  const peek =
    first === 'default' ? 'undefined' : `typeof ${first}=="undefined"?undefined:${first}`;
  const entry = path.resolve(file);
  const loader = new Loader(entry, shelf, name ? `\n;globalThis.${PEEK}=()=>${peek};` : '');
  const switching = mode === 'serve' ? require('./switch.cjs') : undefined;
  /** @param {import('./wire.cjs').Request} [request] */
  const run = (request) => {
    if (!name) return loader.run(true);
    if (switching && request?.settings.some(switching.isOrder))
      return followOrder(loader, name, switching.install(globalThis).hook());
    return callFunction(loader, name, request?.hear ?? false);
  };
  process.argv.splice(1, Infinity, entry);
  const server = mode === 'serve' ? require('./subject_server.cjs') : undefined;
  raise = server?.raise ?? raise;
  if (server) server.serve(shelf, run);
  else setImmediate(run);
  // What a function prints is no part of its result.
  if (name) Object.defineProperty(process.stdout, 'write', { value: overhear, configurable: true });
}

const words = process.argv.slice(2);
if (words[0] === 'check') check(words[1], words.slice(2));
else start(words[0], words[1], words[2], words[3]);
