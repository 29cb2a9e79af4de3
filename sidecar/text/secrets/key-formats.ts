/** Secrets that show by their own format. A pattern either cannot fail after an open repeat, or bounds it. */
import { REDACTED } from './non-secrets';
import { isRandomKey } from './randomness';

/** Prefixes that nothing but a vendor's key has. */
const CERTAIN = [
  /sk-(?:ant|proj|svcacct|admin|or-v1)-[\w-]{16,}/,
  /(?:gh[pousr]_[A-Za-z\d]{20,}|github_pat_\w{20,})/,
  /gl(?:pat|dt|rt|ptt|cbt|oas)-[\w-]{16,}(?:\.\w{2}\.\w{9})?/,
  /(?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16}/,
  /(?:AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,})/,
  /(?:xox[abeoprs]|xapp)-\d[A-Za-z\d-]{8,}/,
  /(?:[sr]k_(?:live|test)_|whsec_)[A-Za-z\d]{10,}/,
  /(?:npm|hf|gsk|r8|lin_api|shp(?:at|ca|pa|ss)|do[opr]_v1|sbp|ntn|glsa|dckr_pat)_[A-Za-z\d]{30}[\w-]*/,
  /(?:pypi-AgE|ATATT|hv[sb]\.|ops_eyJ|sntry[su]_|AGE-SECRET-KEY-1)[\w=+/-]{24,}/,
  /SG\.[\w-]{16,64}\.[\w-]{16,}/,
  /(?<![-_])eyJ[\w-]{8,1024}\.eyJ[\w-]{4,}(?:\.[\w-]*)?/,
];

/** Prefixes that a name may have too, so what follows must look random. */
const LIKELY = [
  /(?:sk|xai|pplx|nvapi|csk|tvly|key)-[\w-]{20,}/,
  /(?:sk|fw|re|pcsk|lsv2|glc|vc[pcik]|figd|dckr_pat|sb_secret|secret|tgp_v1)_[\w-]{22,}/,
  /(?:dapi|SK)[a-f\d]{32}/,
  /(?<![-_])eyJ[\w-]{16,1024}\.[\w-]*\.[\w.-]{16,}/,
  /\d{8,10}:AA[\w-]{33}/,
];

const either = (patterns: RegExp[]) => patterns.map((pattern) => pattern.source).join('|');
const VENDOR_KEY = new RegExp(`(?:\\b|(?<=_|\\\\[nrt]|%3D))(?:(${either(CERTAIN)})|${either(LIKELY)})`, 'g');

const KEY_MARK = /(?:[A-Z\d]{1,12} ){0,3}PRIVATE KEY(?: BLOCK)?-----/.source;
const PRIVATE_KEY = new RegExp(`-----BEGIN ${KEY_MARK}((?:(?!-----)[^]){0,16384})-----END ${KEY_MARK}`, 'g');
const CUT_PRIVATE_KEY = new RegExp(
  `-----BEGIN ${KEY_MARK}(?:(?:\\s|\\\\[nr]){1,40}(?:[A-Za-z\\d+/=]{16,}|(?:Proc-Type|DEK-Info): \\S+)){1,4096}`,
  'g',
);

const WEBHOOK =
  /(hooks\.slack\.com\/(?:services|workflows|triggers)\/|discord(?:app)?\.com\/api\/webhooks\/)[\w/-]{20,}/g;
const URL_SIGNATURE = /([?&](?:sig|signature|x-amz-signature|x-goog-signature|key|code)=)([\w%+/=-]{16,})/gi;

export function withoutKnownKeys(text: string): string {
  let result = text;
  if (result.includes('PRIVATE KEY')) {
    result = result
      .replace(PRIVATE_KEY, (block, body: string) => (/[A-Za-z\d+/]{12}/.test(body) ? REDACTED : block))
      .replace(CUT_PRIVATE_KEY, REDACTED);
  }
  result = result.replace(VENDOR_KEY, redactIfKey);
  if (!result.includes('://')) return result;
  return result.replace(URL_SIGNATURE, redactIfRandom).replace(WEBHOOK, `$1${REDACTED}`);
}

function redactIfKey(key: string, certain?: string): string {
  return (certain ? !/x{16}$/i.test(key) : isRandomKey(key)) ? REDACTED : key;
}

function redactIfRandom(all: string, lead: string, value: string): string {
  return isRandomKey(value) ? lead + REDACTED : all;
}
