// Runs a test script for each trial in one process; see src/run/runners/general/runner.c.
//
//   rerun.cjs SHELF PACKAGES PRELOAD
//
// The project's modules and those of the packages load anew each time. The script and its arguments
// are staged, as those of a `command` subject are.
'use strict';

const { realpathSync } = require('node:fs');
const { reportProgress } = require('./progress.cjs');
const { Loader } = require('./subject_loader.cjs');
const { serve } = require('./subject_server.cjs');
const { install } = require('./switch.cjs');

const [shelf, packages, preload] = process.argv.splice(1).slice(1);
const loader = new Loader('', shelf, '', packages.split(' '));

serve(shelf, async () => {
  Reflect.deleteProperty(process.stdout, 'write');
  reportProgress(install(globalThis));
  if (preload) {
    delete require.cache[require.resolve(`./${preload}`)];
    require(`./${preload}`);
  }
  process.argv[1] = realpathSync(process.argv[1]);
  return loader.run(true, process.argv[1]);
});
