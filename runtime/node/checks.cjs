// Logs which lines of the project's scripts run, and where the process exits with status 0. See
// src/run/project/skipped_checks.c.
'use strict';

const { appendFileSync, readFileSync } = require('node:fs');
const { Session } = require('node:inspector');
const { join, resolve } = require('node:path');
const { fileURLToPath } = require('node:url');
const { isMainThread } = require('node:worker_threads');

/** @param {string} name */
const pathOf = (name) => (name.startsWith('file:') ? fileURLToPath(name) : name);

function mainScript() {
  try {
    return require.resolve(resolve(process.argv[1]));
  } catch {
    return resolve('[eval]');
  }
}

/**
 * Each frame's file and line, outermost first.
 * @param {Function} above
 */
function stack(above) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  /** @type {{ stack: NodeJS.CallSite[] }} */
  const holder = { stack: [] };
  Object.assign(Error, { stackTraceLimit: Infinity });
  Error.prepareStackTrace = (_, sites) => sites;
  Error.captureStackTrace(holder, above);
  const sites = holder.stack;
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return sites
    .filter((site) => site.getFileName() && !site.getFileName()?.startsWith('node:'))
    .reverse()
    .flatMap((site) => [resolve(pathOf(site.getFileName() ?? '')), `${site.getLineNumber()}`]);
}

/**
 * The log's entry for a script, or none when what ran is not the file's own text.
 * @param {import('node:inspector').Profiler.ScriptCoverage} script
 */
function linesThatRan({ url, functions }) {
  if (!url.startsWith('file:') || url.includes('/node_modules/')) return [];
  let text = '';
  try {
    text = readFileSync(pathOf(url), 'utf8');
  } catch {
    return [];
  }
  if (functions[0].ranges[0].endOffset !== text.length) return [];
  const counts = new Uint8Array(text.length);
  for (const range of functions.flatMap(({ ranges }) => ranges))
    counts.fill(Number(range.count > 0), range.startOffset, range.endOffset);
  const entry = ['ran', pathOf(url)];
  let offset = 0;
  text.split('\n').forEach((line, index) => {
    if (counts[offset + line.search(/\S|$/)]) entry.push(`${index + 1}`);
    offset += line.length + 1;
  });
  return [entry];
}

/** @param {string} log */
function watch(log) {
  const session = new Session();
  const exit = process.exit.bind(process);
  /** @type {string[]} */
  let exiting = [];
  session.connect();
  session.post('Profiler.enable');
  session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  process.exit = function watchedExit(code) {
    exiting = stack(watchedExit);
    return exit(code ?? process.exitCode);
  };
  process.on('exit', (code) => {
    session.post('Profiler.takePreciseCoverage', (error, coverage) => {
      const entries = [['main', mainScript()]];
      if (!error) entries.push(...coverage.result.flatMap(linesThatRan));
      if (code === 0 && exiting.length > 0) entries.push(['exit', mainScript(), ...exiting]);
      appendFileSync(log, entries.map((entry) => `${entry.join('\0')}\0\0`).join(''));
    });
  });
}

if (isMainThread && process.env.DARN_CHECKS) watch(join(process.env.DARN_CHECKS, 'log'));
