#!/usr/bin/env node
/** @jsx h */
'use strict'
import def, { a as b, type T, c } from './x'
import * as ns from 'ns'
import type { U } from './u'
import q = require('q')
export * from './y'
export { b }
export type V = number
export default function (n: number) { return n + 1 }
declare function amb(x: number): void
function over(a: string): void
function over(a: any) { 'use strict'; if (a) return; a++ }
namespace N { export const k = 2 * 3; export function f(x = k) { return x - 1 } }
export enum E { A = 1 << 2, B }
@dec(1 + 2) export abstract class K<X> extends ns.Base<X> implements I {
  static #all = 0
  static { K.#all = 1 }
  private readonly size: number = 4 + 1
  'quoted' = 3; 5 = 6
  handler = async (e: Event, d = this.size) => { await this.go(e, d); this.#n++ }
  #n = 0
  abstract m(): void
  constructor(public x: number, ...rest: string[]) { super(x + 1, rest); this.x = x * 2; if (new.target) x-- }
  get [c + 1]() { return super.foo(this.x) + super.bar }
  async *gen(xs: number[]) { for await (const x of xs) { yield x ** 2; yield* xs.map(y => y + arguments.length) } }
  has(o) { return #n in o && o.#n > 0 }
}
class L { #m = 1; f() { return this.#m + 1 } }
export const View = ({ items, title = 'x', ...rest }: Props) => (
  <ns.Box a="s" b={items.length > 0} c=<i /> {...rest}>
    text {title} &amp; <b>{items.map((it, i) => <Row key={i + 1} {...it} />)}</b>
    <></>
  </ns.Box>
)
function misc(o, k: number, s: string, f) {
  let x = o?.a.b!.c ?? (k || 1), y = -k, z
  ;(o as any).p = (k as number) < 3; o!.q! += 1; (o.f)(k); o.g!(k); o.h?.(k)?.[k]
  delete o.a[k]; void k; z = typeof nope; z = new o.a.B(k).c; z = new Date
  ;[x, y = 2, ...o.r] = [y, x]; ({ a: x, y, z = 3 } = o)
  for (o.k in o) x++; for (;;) { if (x--) break } do x++; while (x < 3) y++
  for (var i = 0, j = 1; i < j; i++, j--) if (i) continue; else { let t = i; x += t }
  lab: { if (x) break lab; y = tag`a${x}b` + `c${y + 1}` }
  switch (k) { case 1: let w = 2; x = w; default: y = /a/g.test(s) ? 1 : 0x1f }
  x ||= 1_000; y &&= 2n; x **= 2; z = (x, y); z = x instanceof Date; z = 'a' in o
  z = { x, [y]: 1, 'k': 2, 3: x, m() { return super.m() }, get g() { return 1 }, ...o }
  f(function () {}, class extends L {}, () => ({}), async x => x, (() => {}) as any, f({ a: 1 }).a)
  f({ a: 1 }); try { f() } catch { x = 0 } finally { y = 0 }
  return x satisfies number // end
}
const top = await import('x'); if (top) console.log(import.meta.url)
