// The hooks of functions, which capture calls and make others; see runtime/c/hook.h. The code that
// calls this is written by src/lang/js/hook.c.
//
// Each captured call is held, with the state of all that it could reach. A later order for it then
// needs no test. Otherwise the test runs up to the origin, the call is made there, and the test ends.
'use strict';

// Taken now, as the user's tests may replace them with mocks.
const { closeSync, openSync, writeSync } = require('node:fs');
const { nodesIn, parseOrder } = require('./decode.cjs');
const { FLAGS, Origin } = require('./origin.cjs');
const { Replay, STOPPED } = require('./replay.cjs');
const { textWithLaterCalls, watchReturned } = require('./returned.cjs');
const { addCells } = require('./state.cjs');
const { install, isOrder } = require('./switch.cjs');

const exit = process.exit.bind(process);
const nextTick = process.nextTick.bind(process);
const { stringify } = JSON;

// As in hook.h.
const HOOK_CALL = 3;
const MOST_ENCODED = 200;
const MOST_HITS = 8;

const LOAD_CALLS = 24;
// Of the receiver and the arguments: for a call that is only captured, and for one that is replaced.
const HELD_VALUES = { captured: 4000, replaced: 200000 };
const MOST_HELD_VALUES = 500000;

/**
 * @typedef {import('./origin.cjs').Entry} Entry
 * @typedef {import('./state.cjs').Cell} Cell
 * @typedef {{count: number, seen: Set<string>}} Tally Of the calls of one function.
 * @typedef {Tally & {site: number, isCall: boolean, order: any, hits: number,
 *   unlogged: Map<Origin, number>}} Task A site's order.
 */

const theSwitch = install(globalThis);

/** @type {Map<string, Origin>} By site, number and test. The least recently used is first. */
const held = new Map();
let heldValues = 0;
/** @type {Map<number, Tally & {origins: Origin[], logged: number}>} The calls made in loading. */
const loadCalls = new Map();
/** @type {Map<number, {realm: unknown, probes: (() => any)[]}>} Each probe calls the function. */
const definitions = new Map();

/** @type {Map<number, Task>} */
let tasks = new Map();
let test = '';
let isLoading = false;
let isCapturing = false;
/** Counts the trials that may have changed the state of the project. */
let era = 0;
let runsNoTest = false;
/** Whether this process serves more than one trial. */
let isWarm = false;
/** @type {Replay | undefined} Of this trial. */
let replay;
/** @type {{site: number, origin?: Origin} | undefined} */
let probing;
let stopTest = () => exit(0);

/** @type {(task: Task, key: string, json: string, number?: number) => void} */
function log({ site, order }, key, json, number) {
  const line = `{"site":${site},${number === undefined ? '' : `"call":${number},`}"${key}":${json}}\n`;
  try {
    const file = openSync(order.log, 'a');
    writeSync(file, line);
    closeSync(file);
  } catch {
    // A mock of the file system is in place. With no line, darn has no evidence.
  }
}

/** @type {(site: number, number: number) => string} */
const keyOf = (site, number) => `${site} ${number} ${test}`;

/** @param {string} key */
function letGo(key) {
  heldValues -= held.get(key)?.snapshot.size ?? 0;
  held.delete(key);
}

/**
 * @param {string} key
 * @param {Origin} origin
 */
function hold(key, origin) {
  letGo(key);
  held.set(key, origin);
  heldValues += origin.snapshot.size;
  for (const oldest of held.keys()) {
    if (heldValues <= MOST_HELD_VALUES) break;
    letGo(oldest);
  }
}

/** @param {Task} task */
function noteHit(task) {
  const { marks = [] } = task.order;
  if (task.hits >= MOST_HITS || !theSwitch.takeReached(marks) || task.count === 0) return;
  task.hits++;
  log(task, 'hit', 'true', task.count);
}

/**
 * @param {Task} task
 * @param {() => Entry} entry
 */
function capture(task, entry) {
  noteHit(task);
  const number = ++task.count;
  const { first, calls } = task.order;
  const isAsked = calls.includes(number);
  const isEarly = number <= MOST_ENCODED && task.seen.size < first;
  const isSample = first > 0 && (number & (number - 1)) === 0;
  if (!isAsked && !isEarly && !isSample) return undefined;
  const origin = new Origin(entry());
  if (!isAsked && task.seen.has(origin.text)) return undefined;
  task.seen.add(origin.text);
  task.unlogged.set(origin, number);
  letGo(keyOf(task.site, number));
  if (isWarm && origin.remember(HELD_VALUES.captured)) hold(keyOf(task.site, number), origin);
  return origin;
}

/**
 * @param {Task} task
 * @param {Origin} origin
 */
function logCapture(task, origin) {
  const number = task.unlogged.get(origin);
  if (task.unlogged.delete(origin)) log(task, 'captured', textWithLaterCalls(origin), number);
}

/**
 * The code to run for a call that has been captured. It is logged when it ends, or with the trial
 * if its result may yet be called.
 * @param {Origin} origin
 * @param {Task} [task]
 */
function watched(origin, task) {
  const { code, target } = origin.entry;
  if (target && task) logCapture(task, origin);
  if (target) return code;
  /** @type {(this: unknown, ...operands: unknown[]) => unknown} */
  return function (...operands) {
    let result, given;
    try {
      result = given = Reflect.apply(code, this, operands);
      return (given = watchReturned(result, origin));
    } finally {
      if (task && Object.is(given, result)) logCapture(task, origin);
    }
  };
}

/**
 * @param {number} site
 * @param {() => Entry} entry
 */
function captureInLoading(site, entry) {
  const calls = loadCalls.get(site) ?? { count: 0, seen: new Set(), origins: [], logged: 0 };
  loadCalls.set(site, calls);
  if (++calls.count > MOST_ENCODED || calls.origins.length >= LOAD_CALLS) return undefined;
  const origin = new Origin(entry());
  if (calls.seen.has(origin.text)) return undefined;
  calls.seen.add(origin.text);
  origin.remember(HELD_VALUES.captured);
  calls.origins.push(origin);
  return origin;
}

/**
 * False when the origin's objects cannot be as they were.
 * @param {Task} task
 * @param {Origin} origin
 */
function answer(task, origin) {
  replay = new Replay(origin, task.order, (key, json) => log(task, key, json));
  if (!replay.start(theSwitch, era)) replay = undefined;
  return replay !== undefined;
}

function stopWhenOver() {
  const stop = () => {
    try {
      stopTest();
    } catch {
      // What stands in for process.exit throws.
    }
  };
  if (replay?.isOver) stop();
  else replay?.settled?.then(stop);
}

/**
 * Gives what the test gets in place of the function.
 * @param {Task} task
 * @param {Entry} entry
 */
function replaceCall(task, entry) {
  const origin = new Origin(entry);
  origin.remember(HELD_VALUES.replaced);
  if (isWarm && task.order.call > 0) hold(keyOf(task.site, task.order.call), origin);
  answer(task, origin);
  stopWhenOver();
  if (!replay?.isAwaiting || replay.isOver) throw STOPPED;
  const never = new Promise(() => {});
  return () => Object.assign(never, { [Symbol.asyncIterator]: () => ({ next: () => never }) });
}

/**
 * An origin that comes from no test: the call that the function's definition makes.
 * @param {number} site
 */
function probe(site) {
  for (const call of definitions.get(site)?.probes ?? []) {
    const attempt = /** @type {NonNullable<typeof probing>} */ (probing = { site });
    try {
      call()?.next?.();
    } catch {
      // The next may do better.
    }
    probing = undefined;
    if (attempt.origin) return attempt.origin;
  }
  return undefined;
}

/**
 * For an order that names none: a call from loading with all the opaque parts that it needs.
 * @param {Task} task
 */
function anyOrigins({ site, order }) {
  const opaque = [...nodesIn(order.with)].filter((node) => node.$kind === 'opaque' && node.live);
  const needed = opaque.map((node) => stringify(node));
  const origins = loadCalls.get(site)?.origins ?? [];
  return origins.filter(({ text }) => needed.every((part) => text.includes(part))).slice(0, 1);
}

/** Answers the trial's order with no test, if it can. */
function answerAtOnce() {
  const task = [...tasks.values()].find(({ isCall }) => isCall);
  if (!task || replay) return false;
  const { call, anew } = task.order;
  if (call === 0) {
    if (anyOrigins(task).some((origin) => answer(task, origin))) return true;
    const origin = probe(task.site);
    return origin !== undefined && answer(task, origin);
  }
  const key = keyOf(task.site, call);
  const origin = anew ? undefined : held.get(key);
  if (origin) letGo(key);
  if (!origin || !answer(task, origin)) return false;
  hold(key, origin);
  return true;
}

const hook = {
  /**
   * Called on entry to a hooked function. Gives the code to run.
   * @param {number} site
   * @param {number} flags
   * @param {Function} code
   * @param {unknown} self
   * @param {Iterable<unknown>} given
   * @param {Entry['variables']} variables
   * @param {Function | undefined} target
   * @param {unknown} realm
   */
  enter(site, flags, code, self, given, variables, target, realm) {
    const task = tasks.get(site);
    if (replay || isCapturing || !(task || isLoading)) return code;
    const entry = () => {
      const operands = [...given];
      // An arrow cannot tell an argument that is left out from one that is undefined.
      while (flags & FLAGS.isArrow && operands.length > 0 && operands.at(-1) === undefined) operands.pop();
      return { flags, code, self, operands, variables, target, realm };
    };
    if (probing?.site === site) {
      (probing.origin = new Origin(entry())).remember(HELD_VALUES.captured);
      return () => [];
    }
    if (task?.isCall)
      return probing || ++task.count < task.order.call ? code : replaceCall(task, entry());
    isCapturing = true;
    try {
      const origin = task ? capture(task, entry) : captureInLoading(site, entry);
      return origin ? watched(origin, task) : code;
    } catch {
      return code; // the stack is full, or the tests have replaced a built-in
    } finally {
      isCapturing = false;
    }
  },

  /**
   * Called at the end of a file, for each hooked function that can be named there.
   * @param {number} site
   * @param {(() => unknown)[]} probes
   * @param {unknown} realm
   */
  define(site, probes, realm) {
    definitions.set(site, { realm, probes });
    if (tasks.get(site)?.order.call === 0) nextTick(() => answerAtOnce() && stopWhenOver());
  },

  /**
   * Answers the trial's order, by way of a subject's function if its definition has not led to it.
   * @param {Function | undefined} subject
   */
  offer(subject) {
    for (const site of tasks.keys())
      if (!definitions.has(site)) definitions.set(site, { realm: globalThis, probes: [() => subject?.()] });
    if (answerAtOnce()) stopWhenOver();
  },

  /**
   * Called as a class with private members is defined.
   * @param {any} made
   * @param {Cell[]} cells
   * @param {Cell[]} statics
   */
  reveal(made, cells, statics) {
    if (typeof made !== 'function') return;
    addCells(made.prototype, cells);
    addCells(made, statics);
  },

  /** @param {import('./switch.cjs').Trial} trial */
  begin({ settings, load = false, input }) {
    tasks = new Map();
    test = String(input);
    isLoading = load;
    runsNoTest = false;
    replay = undefined;
    for (const { site, choice, formula } of settings.filter(isOrder)) {
      const order = parseOrder(formula);
      order.steps = Number(order.steps?.value ?? order.steps);
      const isCall = choice === HOOK_CALL;
      const calls = isCall ? undefined : loadCalls.get(site);
      const unlogged = new Map(calls?.origins.slice(calls.logged).map((origin) => [origin, 0]));
      tasks.set(site, { site, order, isCall, count: 0, seen: new Set(), hits: 0, unlogged });
      if (calls) calls.logged = calls.origins.length;
    }
  },

  end() {
    replay?.conclude();
    for (const task of tasks.values()) {
      for (const origin of task.unlogged.keys()) logCapture(task, origin);
      if (task.isCall || task.count === 0) continue;
      noteHit(task);
      log(task, 'count', String(task.count));
    }
    tasks.clear();
    if (!runsNoTest) era++;
    isLoading = false;
  },

  /**
   * For a process that serves many trials. Runs the test of one that has orders, unless they need none.
   * @param {() => unknown} runTest
   * @param {() => void} [stop] Ends the test at once. By default the process exits.
   * @returns {Promise<Replay | undefined>} The call that has been made, which may be going on.
   */
  async perform(runTest, stop) {
    isWarm = true;
    stopTest = /** @type {typeof stopTest} */ (stop ?? stopTest);
    runsNoTest = answerAtOnce();
    if (runsNoTest) stopWhenOver();
    else await runTest();
    return replay;
  },

  /** @param {unknown} [realm] Forgets the calls and functions of that global object, or else all. */
  forget(realm) {
    const isGone = (/** @type {unknown} */ own) => realm === undefined || own === realm;
    for (const [key, { entry }] of held) if (isGone(entry.realm)) letGo(key);
    for (const [site, each] of definitions) if (isGone(each.realm)) definitions.delete(site);
    for (const [site, { origins }] of loadCalls)
      if (origins.some(({ entry }) => isGone(entry.realm))) loadCalls.delete(site);
  },
};

module.exports = hook;
