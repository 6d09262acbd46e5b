// What `import 'node:test'` gives; see node_test_api.cjs.
import { createRequire } from 'node:module';

const api = createRequire(import.meta.url)('node:test');

export default api;
export const { test, it, describe, suite, skip, todo, only, mock, run, snapshot, assert } = api;
export const { before, after, beforeEach, afterEach } = api;
