export const knownError: string = 1;

export function isAdult(age: number): boolean {
  return age > 18;
}
