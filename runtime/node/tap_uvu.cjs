// Preloaded, it prints TAP beside the output of uvu, which has no reporters and names only the tests
// that fail. uvu notes the name of each test in its suite's context, and then prints a sign for its
// verdict. A version that does otherwise gets no TAP.
'use strict';

const { TapWriter } = require('./tap_writer.cjs');

/** @type {InstanceType<typeof TapWriter> | undefined} */
let tap;
let running = '';

function followOutput() {
  const { stdout } = process;
  const { write } = stdout;
  const writer = new TapWriter((text) => Reflect.apply(write, stdout, [text]));
  stdout.write = (/** @type {unknown[]} */ ...operands) => {
    const sign = /^(?:\S\[\d+m)?([•✘]) (?:\S\[\d+m)?$/.exec(String(operands[0]))?.[1];
    if (running && sign) {
      writer.result(running, sign === '•' ? 'pass' : 'fail');
      running = '';
      return true;
    }
    if (/^\n {2}Total: +\d+$/.test(String(operands[0]))) writer.end();
    return Reflect.apply(write, stdout, operands);
  };
  return writer;
}

/** @param {{__suite__?: string}} context */
function followContext(context) {
  let title = '';
  Object.defineProperty(context, '__test__', {
    enumerable: true,
    configurable: true,
    get: () => title,
    set(value) {
      title = value;
      if (!title) return;
      running = context.__suite__ ? `${context.__suite__} > ${title}` : title;
      (tap ??= followOutput()).begin(running);
    },
  });
}

Object.defineProperty(Object.prototype, '__test__', {
  configurable: true,
  set(value) {
    followContext(this);
    this.__test__ = value;
  },
});
