// Runs a test script for each trial in one process; see src/run/runners/general/runner.c.
//
//   rerun.cjs SHELF PACKAGES PRELOAD
//
// The project's modules and those of the packages load anew each time. The script and its arguments
// are staged, as those of a `command` subject are.
'use strict';

const childProcess = require('node:child_process');
const { realpathSync } = require('node:fs');
const { reportProgress } = require('./progress.cjs');
const { Loader } = require('./subject_loader.cjs');
const { serve } = require('./subject_server.cjs');
const { install, isOrder } = require('./switch.cjs');

const [shelf, packages, preload] = process.argv.splice(1).slice(1);
const loader = new Loader('', shelf, '', packages.split(' '));

// What runs elsewhere is not switched. This line is not in the script's real output, which tells darn so.
const tell = () => process.stderr.write('darn: the tests start another process or thread\n');
process.on('worker', tell);
/** @type {[any, string[]][]} */
const starters = [
  [childProcess, ['spawnSync', 'execSync', 'execFileSync']],
  [childProcess.ChildProcess.prototype, ['spawn']],
];
for (const [owner, names] of starters)
  for (const name of names)
    owner[name] = new Proxy(owner[name], {
      apply: (start, self, parameters) => (tell(), Reflect.apply(start, self, parameters)),
    });

async function runScript() {
  Reflect.deleteProperty(process.stdout, 'write');
  reportProgress(install(globalThis));
  if (preload) {
    delete require.cache[require.resolve(`./${preload}`)];
    require(`./${preload}`);
  }
  process.argv[1] = realpathSync(process.argv[1]);
  return loader.run(true, process.argv[1]);
}

serve(shelf, ({ settings }) =>
  settings.some(isOrder) ? install(globalThis).hook().perform(runScript) : runScript(),
);
