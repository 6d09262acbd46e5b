export class Box<T> {
  #items: T[] = [];
  constructor(private readonly size: number) {}

  put(this: Box<T>, item: T, { force }: { force?: boolean } = {}): boolean {
    if (this.#items.length >= this.size && !force) return false;
    this.#items.push(item);
    return true;
  }
}

export default async <T,>(items: T[], at?: number): Promise<T> => items[at ?? 0];
