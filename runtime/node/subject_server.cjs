// Runs a subject for each trial in one process. Its stdin and stdout are real files, so every way
// of using them works. A trial ends as a process would: by an exit, an uncaught exception, or when
// the event loop has nothing left to do.
'use strict';

const { closeSync, fstatSync, ftruncateSync, openSync, readFileSync, readSync, writeSync } =
  require('node:fs');
const { Readable, Writable } = require('node:stream');
const { setImmediate } = require('node:timers');
const { format } = require('node:util');
const { isNativeError } = require('node:util').types;
const { getHeapStatistics } = require('node:v8');
const { install } = require('./switch.cjs');
const { openChannel, EXIT, OVERFLOW } = require('./wire.cjs');

const HEAP_LIMIT = 384 << 20; // Node never frees an ES module
const HEAP_CHECK_TRIALS = 64;
const MAX_ERRORS = 32 << 10; // as in wire.h
const EXITED = new Error('the program has exited');

/** @typedef {import('./wire.cjs').Request} Request */

const channel = openChannel();
const theSwitch = install(globalThis);

/** The trial that has not ended yet. @type {Request | undefined} */
let running;
let printed = 0;
let trials = 0;
let errors = Buffer.alloc(0);
let exception = Buffer.alloc(0);
/** @type {Readable | undefined} */
let stdin;
/** @type {(reply: import('./wire.cjs').Reply) => void} */
let conclude;

/** @param {(chunk: Buffer) => void} take */
function sink(take) {
  return new Writable({
    write(chunk, _encoding, done) {
      take(chunk);
      done();
    },
  });
}

const stderr = sink((chunk) => {
  if (running?.hear) errors = Buffer.concat([errors, chunk]).subarray(-MAX_ERRORS);
});
const stdout = sink((chunk) => {
  if (!running) return;
  printed += writeSync(1, chunk);
  if (printed > running.outputLimit) finish(0, OVERFLOW);
});

/** @param {number} limit */
function readOutput(limit) {
  const { size } = fstatSync(1);
  const output = Buffer.allocUnsafe(size > limit ? 0 : size);
  readSync(1, output, 0, output.length, 0);
  if (size > limit) return { ending: OVERFLOW };
  const sizes = { exceptionSize: exception.length, errorsSize: errors.length };
  return { output: Buffer.concat([output, exception, errors]), ...sizes };
}

/**
 * @param {number} code
 * @param {number} ending
 */
function finish(code, ending = EXIT) {
  const request = running;
  if (!request) return;
  running = undefined;
  const output = readOutput(request.outputLimit);
  const reply = { ending, code: code & 0xff, ...output, ...theSwitch.end() };
  // What the program still has queued, or does after catching its own exit, stops at its next step.
  theSwitch.begin({ ...request, cover: false, settings: [], stepLimit: 0 });
  setImmediate(conclude, { ...reply, retire: request.fresh });
}

let isExiting = false;

/** @param {unknown} code */
function exit(code) {
  if (!running) return;
  process.exitCode = Number(code ?? process.exitCode ?? 0) | 0;
  try {
    const listeners = isExiting ? [] : process.listeners('exit');
    isExiting = true;
    for (const listener of listeners) listener(process.exitCode);
  } catch {
    process.exitCode ||= 7;
  }
  finish(Number(process.exitCode));
}

/**
 * Says what Node would, but for the frames.
 * @param {unknown} error
 */
function die(error) {
  if (running?.hear) {
    const { constructor, message = error } = Object(error);
    const name = isNativeError(error) ? `${constructor?.name}: ` : '';
    stderr.write(`^\n\n${name}${format('%s', message)}\n\nNode.js ${process.version}\n`);
  }
  exit(1);
}

function takeOverProcess() {
  const read = () => {
    stdin = new Readable({ read() {} });
    stdin.push(readFileSync(0));
    stdin.push(null);
    return Object.assign(stdin, { fd: 0 });
  };
  Object.defineProperties(process, {
    stdin: { get: () => stdin ?? read() },
    stdout: { value: Object.assign(stdout, { fd: 1 }) },
    stderr: { value: Object.assign(stderr, { fd: 2 }) },
  });
  process.exit = (code) => {
    exit(code);
    throw EXITED;
  };
  process.on('uncaughtException', (error) => {
    if (process.listenerCount('uncaughtException') === 1) die(error);
  });
  process.on('beforeExit', () => running && setImmediate(exit, undefined));
}

// Gives a function that takes back what a run has added to the globals and to `process`.
function rememberState() {
  const globals = new Set(Object.keys(globalThis));
  /** @type {import('node:events').EventEmitter} */
  const emitter = process;
  const listeners = new Set(emitter.eventNames().flatMap((event) => emitter.listeners(event)));
  return () => {
    for (const name of Object.keys(globalThis))
      if (!globals.has(name)) Reflect.deleteProperty(globalThis, name);
    for (const event of emitter.eventNames())
      for (const listener of emitter.listeners(event))
        if (!listeners.has(listener)) emitter.off(event, /** @type {() => void} */ (listener));
    process.exitCode = stdin = undefined;
    isExiting = false;
    printed = 0;
    errors = exception = errors.subarray(0, 0);
  };
}

function isSpent() {
  const isBusy = Reflect.get(process, 'getActiveResourcesInfo')().some(
    (/** @type {string} */ kind) => kind !== 'Immediate',
  );
  const isFull =
    ++trials % HEAP_CHECK_TRIALS === 0 && getHeapStatistics().used_heap_size > HEAP_LIMIT;
  return isBusy || isFull || !stdout.writable;
}

/**
 * Node has no dup2. One of its other threads may take the free descriptor for a moment.
 * @param {number} descriptor
 * @param {string} path
 * @param {string} flags
 */
function reopen(descriptor, path, flags) {
  closeSync(descriptor);
  for (let opened; (opened = openSync(path, flags)) > descriptor; ) closeSync(opened);
}

/**
 * @param {string} shelf
 * @param {(request: Request) => Promise<unknown>} run Starts the subject, and rejects if it crashes.
 */
function serve(shelf, run) {
  const inputFile = `${shelf}/input-${process.pid}`;
  const input = openSync(inputFile, 'w');
  reopen(1, `${shelf}/output-${process.pid}`, 'a+');
  takeOverProcess();
  const restore = rememberState();
  const staged = process.env.DARN_ARGUMENTS;
  const start = process.argv.slice();

  function next() {
    let request;
    // The top level runs in each trial, so there is no code that runs only as the subject loads.
    while ((request = channel.receive()).load) channel.send({ reloads: true });
    writeSync(input, request.input, 0, request.input.length, 0);
    ftruncateSync(input, request.input.length);
    ftruncateSync(1);
    reopen(0, inputFile, 'r');
    if (staged) process.argv = [...start, ...readFileSync(staged, 'utf8').split('\0').slice(0, -1)];
    theSwitch.begin(request);
    running = request;
    run(request);
  }

  conclude = (reply) => {
    restore();
    channel.send({ ...reply, retire: reply.retire || isSpent() });
    next();
  };
  setImmediate(next);
}

/**
 * Ends the trial of a function that raised an exception.
 * @param {string} name The name of its class.
 */
function raise(name) {
  if (running) exception = Buffer.from(name);
  process.exit(0);
}

module.exports = { serve, raise };
