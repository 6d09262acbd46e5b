export function globalSetup() {
  process.env.LAST_CHILD = '17';
}
