// Vitest's `runner`. Vite transforms this file, so the work is done in files that it leaves alone.
import { createRequire } from 'node:module';

/** @type {typeof import('./vitest.cjs')} */
const { runnerClass } = createRequire(import.meta.url)('./vitest.cjs');
const own = process.env.DARN_OWN_RUNNER;

export default await runnerClass(own ? (await import(/* @vite-ignore */ own)).default : undefined);
