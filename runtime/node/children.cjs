// Lets the processes and threads that a test starts run the worker's candidate. The worker leaves
// each trial in a file, and they append to another the marks that they reach. Every Node process
// beneath a worker preloads this, and one that starts between two trials finds no trial.
'use strict';

const { existsSync, fstatSync, ftruncateSync, openSync, readFileSync, writeSync } = require('node:fs');
const { install } = require('./switch.cjs');

const path = String(process.env.DARN_TRIAL);
const { parse, stringify } = JSON;

/** @typedef {import('./switch.cjs').Trial} Trial */

/** For the worker. */
function openForChildren() {
  const trial = openSync(path, 'w');
  const marks = openSync(`${path}.marks`, 'a');
  ftruncateSync(marks);
  return {
    /** @param {Trial} request */
    begin({ cover, milliseconds, settings }) {
      writeSync(trial, `${stringify({ cover, milliseconds, settings })}\n`, 0);
    },
    /** @param {import('./switch.cjs').Findings} findings Gets what the children have found. */
    end(findings) {
      writeSync(trial, '\n', 0);
      if (fstatSync(marks).size === 0) return;
      const reached = readFileSync(`${path}.marks`, 'utf8').split('\n').filter(Boolean).map(Number);
      ftruncateSync(marks);
      findings.covered = [...new Set([...findings.covered, ...reached])];
      findings.truncated = true;
    },
  };
}

function joinTrial() {
  if (!existsSync(path)) return;
  const [line] = readFileSync(path, 'utf8').split('\n');
  if (!line) return;
  const marks = openSync(`${path}.marks`, 'a');
  writeSync(marks, '\n');
  // Each is written at once, since a child is often killed.
  const onCover = (/** @type {number} */ site) => void writeSync(marks, `${site}\n`);
  const rest = { late: false, stepLimit: Infinity, recordedSite: -1, atoms: [], onCover };
  install(globalThis).begin({ ...parse(line), ...rest });
}

joinTrial();

module.exports = { openForChildren };
