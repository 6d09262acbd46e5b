const h = (tag: string, _: null, text: string) => `<${tag}>${text}</${tag}>`;

export function badge(age: number) {
  return <b>{age > 18 ? 'adult' : 'minor'}</b>;
}
