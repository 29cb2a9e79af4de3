// Moves a process's clock by the days in ~/days-ahead, which is read afresh each time.
const { readFileSync } = require('node:fs');

const RealDate = Date;
const now = () => RealDate.now() + Number(readFileSync(`${process.env.HOME}/days-ahead`, 'utf8')) * 86_400_000;

globalThis.Date = new Proxy(RealDate, {
  construct: (target, args) => new target(...(args.length > 0 ? args : [now()])),
  get: (target, name) => (name === 'now' ? now : target[name]),
});
