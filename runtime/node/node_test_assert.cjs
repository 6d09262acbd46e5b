// The assertions that a test finds in `t.assert`, for node_test_context.cjs.
'use strict';

const assert = require('node:assert');
const { readFileSync } = require('node:fs');
const { runInNewContext } = require('node:vm');
const { real } = require('./node_test_api.cjs');

/** @typedef {{serializers?: Function[]}} SnapshotOptions */

/** @type {Function[]} */
let defaultSerializers = [(/** @type {unknown} */ value) => JSON.stringify(value, null, 2)];
let snapshotPathOf = (/** @type {string} */ path) => `${path}.snapshot`;
/** @type {Map<string, Record<string, string>>} By the path of the snapshot file. */
const snapshotFiles = new Map();
/** @type {WeakMap<object, number>} How many snapshots each context has taken. */
const snapshotCounts = new WeakMap();

/**
 * @param {unknown} value
 * @param {SnapshotOptions} [options]
 */
function serialize(value, { serializers = defaultSerializers } = {}) {
  return serializers.reduce((partial, serializer) => serializer(partial), value);
}

/** @param {string} path */
function readSnapshots(path) {
  if (!snapshotFiles.has(path)) {
    const sandbox = { exports: {} };
    runInNewContext(readFileSync(path, 'utf8'), sandbox);
    snapshotFiles.set(path, sandbox.exports);
  }
  return snapshotFiles.get(path);
}

/** @type {Record<string, any>} Each is called on the test's context. */
const assertions = {
  ...assert,

  /**
   * @this {{filePath: string, fullName: string}}
   * @param {unknown} value
   * @param {SnapshotOptions} [options]
   */
  snapshot(value, options) {
    const count = (snapshotCounts.get(this) ?? 0) + 1;
    snapshotCounts.set(this, count);
    const stored = readSnapshots(snapshotPathOf(this.filePath))?.[`${this.fullName} ${count}`];
    assert.strictEqual(`\n${serialize(value, options)}\n`, stored);
  },

  /** @type {(value: unknown, path: string, options?: SnapshotOptions) => void} */
  fileSnapshot(value, path, options) {
    assert.strictEqual(serialize(value, options), readFileSync(path, 'utf8'));
  },
};

// The members of node:test that configure the assertions.
const settings = {
  assert: {
    ...real.assert,
    /** @type {(name: string, assertion: Function) => void} */
    register: (name, assertion) => void (assertions[name] = assertion),
  },
  snapshot: {
    ...real.snapshot,
    /** @param {Function[]} serializers */
    setDefaultSnapshotSerializers: (serializers) => void (defaultSerializers = serializers),
    /** @param {typeof snapshotPathOf} resolve */
    setResolveSnapshotPath: (resolve) => void (snapshotPathOf = resolve),
  },
};

/**
 * Gives a function that brings the settings back to what they are now. Each test file has its own.
 * @returns {() => void}
 */
function rememberSettings() {
  const [serializers, resolve, registered] = [defaultSerializers, snapshotPathOf, { ...assertions }];
  return () => {
    [defaultSerializers, snapshotPathOf] = [serializers, resolve];
    Object.assign(assertions, registered);
  };
}

module.exports = { assertions, settings, rememberSettings };
