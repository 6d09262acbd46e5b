// The switch, the step counter and the formulas, as src/lang/js/instrument.c calls them.
'use strict';

const { compileFunction } = require('node:vm');
const { wordsOf, unknownWords, primitive, property, method } = require('./switch_record.cjs');

const GLOBAL_NAME = '__darn';
const MAX_SITES = 1 << 20; // as in wire.h
const MAX_VALUES = 4096;
const MAX_COMPILED = 20000;
const CLOCK_STEPS = 1 << 12; // between two looks at the clock
const OUT_OF_STEPS = new Error('darn stopped this run, as it went on for too long');

/**
 * @typedef {Pick<import('./wire.cjs').Request,
 *   'cover' | 'late' | 'stepLimit' | 'milliseconds' | 'settings' | 'recordedSite' | 'atoms'>
 *   & {onCover?: (site: number) => void}} Trial
 * @typedef {{steps: number, outOfSteps: boolean, covered: number[], rows: number[][],
 *   truncated: boolean}} Findings
 * @typedef {{marks: number[], rows: number}} Progress The marks are new since the last time.
 * @typedef {{begin(request: Trial): void, takeProgress(): Progress, end(): Findings}} Switch
 * @typedef {(index: number) => unknown} Variables Reads one of a site's variables.
 */

/** @type {Trial} */
const IDLE = {
  cover: false,
  late: false,
  stepLimit: Infinity,
  milliseconds: Infinity,
  settings: [],
  recordedSite: -1,
  atoms: [],
};

const cpuUsage = process.cpuUsage.bind(process);
const choices = new Uint16Array(MAX_SITES);
const reached = new Uint8Array(MAX_SITES);
/** @type {Map<string, Function>} */
const compiled = new Map();

let trial = IDLE;
let findings = noFindings();
let steps = 0;
let checkpoint = CLOCK_STEPS;
let deadline = 0;

/** @returns {Findings} */
function noFindings() {
  return { steps: 0, outOfSteps: false, covered: [], rows: [], truncated: false };
}

// The clock counts processor time, so that a busy machine does not turn a pass into a timeout. It
// starts at the first look, so that a short run never pays for it.
function isOutOfTime() {
  const { user, system } = cpuUsage();
  const now = (user + system) / 1000;
  deadline ||= now + trial.milliseconds;
  return now > deadline;
}

function checkLimits() {
  findings.outOfSteps ||= steps > trial.stepLimit || isOutOfTime();
  if (findings.outOfSteps) throw OUT_OF_STEPS;
  if (trial.late && steps <= trial.stepLimit / 2)
    for (const site of findings.covered.splice(0)) reached[site] = 0;
  checkpoint = Math.min(steps + CLOCK_STEPS, trial.stepLimit);
}

/**
 * @param {string} text
 * @param {Variables} variables
 * @returns {unknown}
 */
function evaluate(text, variables) {
  let code = compiled.get(text);
  if (!code) {
    if (compiled.size >= MAX_COMPILED) compiled.clear();
    // Unlike `new Function`, this works under --disallow-code-generation-from-strings.
    code = compileFunction(`return(${text})`, ['variable', 'primitive', 'property', 'method']);
    compiled.set(text, code);
  }
  return code(variables, primitive, property, method);
}

/**
 * Starts a row, or gives undefined when the record is full.
 * @param {Variables} variables
 */
function recordAtoms(variables) {
  if ((findings.rows.length + 1) * (trial.atoms.length + 1) > MAX_VALUES) {
    findings.truncated = true;
    return undefined;
  }
  const row = unknownWords();
  for (const atom of trial.atoms) {
    try {
      row.push(...wordsOf(evaluate(atom, variables)));
    } catch {
      row.push(...unknownWords());
    }
  }
  findings.rows.push(row);
  return row;
}

/**
 * A site without a formula, such as an insertion with no guard, gives true.
 * @param {number} site
 * @param {Variables} variables
 * @param {boolean} isTest Whether the record holds only the result's truth.
 */
function runFormula(site, variables, isTest) {
  const formula = trial.settings.find((setting) => setting.site === site)?.formula;
  if (!formula) return true;
  const row = site === trial.recordedSite ? recordAtoms(variables) : undefined;
  const before = steps;
  const value = evaluate(formula, variables);
  // A formula that ran a getter of the program may have done more than give a value.
  if (row && steps === before) row.splice(0, 4, ...wordsOf(isTest ? Boolean(value) : value));
  return value;
}

/** @param {Trial} next */
function reset(next) {
  for (const { site } of trial.settings) choices[site] = 0;
  for (const site of findings.covered) reached[site] = 0;
  for (const { site, choice } of next.settings) choices[site] = choice;
  trial = next;
  findings = noFindings();
  steps = deadline = 0;
  checkpoint = Math.min(CLOCK_STEPS, next.stepLimit);
}

/** @type {Switch} */
const theSwitch = {
  begin: reset,
  takeProgress() {
    const marks = trial.late ? [] : findings.covered.splice(0);
    for (const site of marks) reached[site] = 0;
    return { marks, rows: findings.rows.length };
  },
  end() {
    const result = { ...findings, steps };
    reset(IDLE);
    return result;
  },
};

// The names are short because switched code repeats them thousands of times.
const hooks = {
  switch: theSwitch,
  /** The choice at each site. */
  c: choices,
  /** Counts a step. */
  s() {
    if (++steps > checkpoint) checkLimits();
  },
  /** @param {number} site A mark that has been reached. */
  m(site) {
    if (trial.cover && !reached[site] && !(trial.late && findings.outOfSteps)) {
      reached[site] = 1;
      findings.covered.push(site);
      trial.onCover?.(site);
    }
  },
  /** @type {(site: number, variables: Variables) => unknown} The formula of a test. */
  t: (site, variables) => runFormula(site, variables, true),
  /** @type {(site: number, variables: Variables) => unknown} The formula of a value. */
  v: (site, variables) => runFormula(site, variables, false),
};

/**
 * Defines the global that switched code uses, before any such code is loaded. When another copy of
 * this module has defined it already, that copy's switch is returned.
 * @param {object} globalObject
 * @returns {Switch}
 */
function install(globalObject) {
  if (!(GLOBAL_NAME in globalObject))
    Object.defineProperty(globalObject, GLOBAL_NAME, { value: hooks, configurable: true });
  return Reflect.get(globalObject, GLOBAL_NAME).switch;
}

module.exports = { install };
