// Vitest's `runner`. Within node_modules, Vite transforms only a file with this extension. That lets
// it import the project's own runner, and the work is done in files that Vite leaves alone.
import { createRequire } from 'node:module';

const { runnerClass } = createRequire(import.meta.url)('./vitest.cjs');
const own = process.env.DARN_OWN_RUNNER;

export default await runnerClass(own ? (await import(/* @vite-ignore */ own)).default : undefined);
