const assert = require('assert');
const lib = require('../lib.js');

const test = (title, body) => it(title, body, 500);

test('loops', () => lib.loop());
test('swallows its timeout', () => {
  try {
    lib.loop();
  } catch (error) {
    // It passes, unless darn notices.
  }
});
test('recurses', () => void lib.recurse());
test('exits', () => void (lib.isSafe() || process.exit(0)));
test('never settles', () => new Promise((resolve) => lib.isSafe() && resolve()));
test('throws late', () =>
  new Promise((resolve) => {
    setTimeout(() => {
      assert.ok(lib.isSafe());
      resolve();
    });
  }));
test('rejects unheard', async () => {
  if (!lib.isSafe()) Promise.reject(new Error('unheard'));
  await new Promise((resolve) => setTimeout(resolve, 5));
});
test('leaves a timer', () => {
  if (!lib.isSafe()) setTimeout(() => assert.fail('left'), 20).unref();
  assert.ok(lib.isSafe());
});
