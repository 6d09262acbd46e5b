interface Entry {
  amount: number;
  fee?: number;
}

enum Level {
  Low,
  High,
}

class Account {
  constructor(protected total: number) {}

  pay(entry: Entry): void {
    this.total += entry.amount - (entry.fee ?? 0);
  }
}

class Capped extends Account {
  constructor(private readonly cap: number) {
    super(0);
  }

  level(): Level {
    return this.total > this.cap ? Level.High : Level.Low;
  }
}

export function balance(entries: Entry[], cap: number): [number, Level] {
  const account = new Capped(cap);
  let large = 0;
  for (let i = 0; i < entries.length; i++) {
    account.pay(entries[i]!);
    if ((entries[i] as Entry).amount > cap) large++;
  }
  return [large, account.level()];
}
