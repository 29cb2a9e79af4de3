/** Passwords that have no name, and show by their place: after a user's name, or in a program's option. */
import { type Found, lineBefore, matchesOf } from './found';
import { isCode, isLocation, isPlaceholder } from './non-secrets';
import { isRandomKey, Randomness, randomnessOf } from './randomness';
import { readValue } from './read-value';

/** The password runs to the last `@` before a host, since people leave `@`, `/` and `#` in it unescaped. */
const IN_URL = /(:\/\/[^\s:/"'`]{0,128}:)(?!\d{1,5}[/?#]|\/\/)(\S{1,256})(?=@[\w[${<])/g;
const KEY_AS_USER = /:\/\/([\w-]{20,256})(?=:?@)/g;
/** `user:password@host` or `user/password@host`, with no scheme. It is matched backwards from the `@`, for speed. */
const BEFORE_HOST = /@(?=[a-z\d(/])(?<=(?:^|[\s"'`=(]|thin:)[\w.-]{1,64}([:/])([^\s/]\S{3,127})@)(tcp\(|unix\()?/gi;

export function passwordsInAddresses(text: string): Found[] {
  if (!text.includes('@')) return [];
  const found: Found[] = [];
  for (const { 1: user = '', 2: run = '', index } of matchesOf(IN_URL, text)) {
    // What follows a host's path or a closing quote is another address.
    const password =
      /^(.+?)@(?:[\w-]+(?:\.[\w-]+)+|localhost|[\w-]+(?=:\d|["'`],))(?::\d+)?[/?,;"'`]/.exec(run)?.[1] ?? run;
    const start = index + user.length;
    if (!isPlaceholder(password) && !/^\d{1,5}["'`,]/.test(password))
      found.push({ start, end: start + password.length });
  }
  for (const { 0: all, 1: key = '', index } of matchesOf(KEY_AS_USER, text)) {
    if (isRandomKey(key)) found.push({ start: index + '://'.length, end: index + all.length });
  }
  for (const { 1: separator, 2: password = '', 3: driver, index } of matchesOf(BEFORE_HOST, text)) {
    if (isPlaceholder(password) || password.includes('://') || password.includes('[redacted]')) continue;
    const isPackage = /^@(?:sha\d|v?\d+\.\d+(?:\.\d+)?(?![.\d])|v\d|latest)/.test(text.slice(index, index + 20));
    const looksIt =
      randomnessOf(password) >= Randomness.disguised &&
      !/[/"'`]/.test(password) &&
      (separator === ':' || /\d/.test(password));
    if (driver || (looksIt && !isPackage)) found.push({ start: index - password.length, end: index });
  }
  return found;
}

/** For each option, the programs in which it takes a password. `user` is what comes first in its value. */
const OPTIONS: { option: RegExp; programs: RegExp; user?: RegExp }[] = [
  { option: /^-p$/, programs: /\b(?:mysql\w{0,8}|mariadb|7z|unrar) / },
  { option: /^-p $/, programs: /\b(?:sshpass|login|mongo\w{0,8}) / },
  { option: /^-P $/, programs: /\b(?:sqlcmd|bcp|zip|unzip|mosquitto_\w+|ipmitool) / },
  { option: /^-a $/, programs: /\b(?:redis|valkey)-cli / },
  { option: /^-w $/, programs: /\b(?:ldap\w+|add-generic-password) / },
  { option: /^(?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])$/, programs: /\bcurl /, user: /^[^\s:]{0,128}:/ },
  { option: /^(?:-a |--auth[ =])$/, programs: /\b(?:https?|xh) /, user: /^[^\s:]{0,128}:/ },
  { option: /^-U ?$/, programs: /\b(?:smbclient|rpcclient) /, user: /^[^\s%]{1,128}%/ },
];
const OPTION = / (--(?:proxy-)?user[ =]|--auth[ =]|-[a-zA-Z]{0,4}[uU] |-[pPawuU] ?)(?=\S)/g;

export function passwordsInCommands(text: string): Found[] {
  const found: Found[] = [];
  for (const { 0: lead, 1: flag = '', index } of matchesOf(OPTION, text)) {
    const before = text.slice(Math.max(0, index - 400), index + 1).replaceAll('\\\n', '');
    const command = before.split(/\n| [|&]{1,2} |; /).at(-1) ?? '';
    const known = OPTIONS.find(({ option, programs }) => option.test(flag) && programs.test(command));
    if (!known && !/^-p $/i.test(flag)) continue;
    const value = readValue(text, index + lead.length, index);
    if (!value) continue;
    const user = known?.user ? known.user.exec(value.text)?.[0] : '';
    const password = value.text.slice(user?.length);
    // A key may stand in for the user, with no password.
    if (user === undefined || password === '') {
      if (isRandomKey(value.text)) found.push(value);
    } else if (known ? !/^(?:ort|assword|rotocol)$/.test(password) : isUnmistakable(password)) {
      if (!isPlaceholder(password)) found.push({ start: value.start + user.length, end: value.end });
    }
  }
  return found;
}

const PIPED = /\| ?(?:sudo -S|(?:sudo )?(?:chpasswd|passwd)|[^\n|]{0,200}?--(?:password-stdin|with-token))/g;
const ECHOED = /\b(?:echo|printf) (?:-n |["']%s["'] )?["']?(?:[a-z][\w-]{0,31}:)?(\S+?)["']? ?$/d;
const SQL = /IDENTIFIED (?:WITH \w{1,40} )?BY (?=["'])/gi;

/** A password that is echoed into a program, or given in SQL. */
export function passwordsInInput(text: string): Found[] {
  const found: Found[] = [];
  for (const { index } of text.includes('|') ? matchesOf(PIPED, text) : []) {
    const line = lineBefore(text, index, 200);
    const echoed = ECHOED.exec(line);
    const [start = 0, end = 0] = echoed?.indices?.[1] ?? [];
    const offset = index - line.length;
    if (echoed && !isPlaceholder(line.slice(start, end))) found.push({ start: offset + start, end: offset + end });
  }
  for (const { 0: lead, index } of matchesOf(SQL, text)) {
    const value = readValue(text, index + lead.length);
    if (value?.text && !isPlaceholder(value.text)) found.push(value);
  }
  return found;
}

/** `-p` is also a port, a path and a project, so an unknown program's value must look like nothing but a password. */
function isUnmistakable(value: string): boolean {
  if (isLocation(value) || isCode(value) || /[\s/:.]|^\$/.test(value)) return false;
  return randomnessOf(value) >= Randomness.disguised && /[A-Z]/.test(value) && /[a-z]/.test(value) && /\d/.test(value);
}
