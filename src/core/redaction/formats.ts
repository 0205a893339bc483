import { type Rule, runOf, startingWord, WORD_START } from "./rule.js";
import { isRandom } from "./values.js";

/** The prefixes of providers' secrets, by the kind shown in `[REDACTED:kind]`. */
const PREFIXES = {
  github_token: "gh[pousr]_|github_pat_",
  api_key: [
    ...[
      "sk[-_]",
      "[sr]k_(?:live|test|prod)_",
      "AIza",
      "gsk_",
      "xai-",
      "pplx-",
      "r8_",
      "nvapi-",
      "tvly-",
      "pcsk_",
      "lsv2_",
      "fw_",
    ],
    ...["GOCSPX-", "whsec_", "SG\\.", "key-", "lin_(?:api|oauth)_", "xkeysib-", "PMAK-", "NRAK-", "AGE-SECRET-KEY-", "ABSK"],
  ].join("|"),
  token: [
    ...[
      "xox[a-z][-.]",
      "xapp-",
      "gl(?:pat|rt|dt|ptt|cbt|oas|soat|ft)-",
      "npm_",
      "lrm_",
      "hf_",
      "ya29\\.",
      "1//0",
      "pypi-",
      "dckr_(?:pat|oat)_",
    ],
    ...[
      "sq0(?:atp|csp)-",
      "shp(?:at|ca|pa|ss)_",
      "do[por]_v1_",
      "dapi",
      "hv[sbr]\\.",
      "ntn_",
      "secret_",
      "AT[AC]TT3",
      "sbp_",
      "sntry[su]_",
    ],
    ...[
      "gl(?:sa|c)_",
      "dp\\.(?:pt|st|sa)\\.",
      "pscale_(?:tkn|pw)_",
      "pul-",
      "figd_",
      "tskey-",
      "nfp_",
      "rubygems_",
      "bkua_",
      "re_",
      "pat[A-Za-z\\d]{14}\\.",
      "\\d{8,10}:AA",
    ],
  ].join("|"),
};

const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** A cheap prefilter: every secret in `FORMATS` matches this, and most turns do not. */
export const LONG_RUN = new RegExp(`${runOf("\\w=+.$/-", 20)}|-----BEGIN`);

/** Secrets with a known format, recognised without any context. */
export const FORMATS: Rule[] = [
  {
    kind: "private_key",
    pattern:
      /-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?:(?!-----)[\s\S]){0,16000}-----END [A-Z\d ]{0,48}-----|(?:[\w+/=:,\s\\]|-(?!----)){0,16000})/g,
  },
  { kind: "aws_access_key", pattern: new RegExp(`${startingWord("A(?:KI|SI|BI|CC)A")}[A-Z0-9]{16}(?![A-Za-z0-9])`, "g") },
  {
    kind: "token",
    pattern: new RegExp(String.raw`${startingWord("eyJ")}[\w.=-]{20,16000}`, "g"),
    secretIn: ([token]) => /\.[\w-]{8}/.test(token) && withoutStop(token),
  },
  {
    // Discord, Twilio, Mailchimp and bcrypt.
    kind: "token",
    pattern: new RegExp(
      String.raw`${WORD_START}(?:[MNO][A-Za-z\d]{23,27}\.[\w-]{6}\.[\w-]{27,60}|SK[\da-f]{32}\b|[\da-f]{32}-us\d\d?\b|\$2[aby]\$\d\d\$[\w./]{53})`,
      "g",
    ),
    sign: new RegExp(String.raw`${runOf("A-Za-z0-9", 24)}|\$2[aby]\$`),
    secretIn: ([token]) => isRandom(token) && token,
  },
  { kind: "password", pattern: /\$(?:[156y]|apr1|argon2i?d?|scrypt|pbkdf2[\w-]{0,8})\$[\w./+=,-]{2,40}\$[\w./+=,$-]{20,300}/g },
  ...Object.entries(PREFIXES).map(
    ([kind, prefixes]): Rule => ({
      kind,
      pattern: new RegExp(String.raw`${startingWord(prefixes)}([\w=+-]{16,4000}(?:\.[\w=+-]{8,4000}){0,3})`, "g"),
      secretIn: ([token, body = ""]) => isIssued(token, body) && token,
    }),
  ),
];

function isIssued(token: string, body: string): boolean {
  if (/^(?:key-|secret_)/.test(token) && (UUID.test(body) || body.length < 32)) return false;
  return (
    isRandom(body) ||
    (/[a-z]/.test(body) && /[A-Z]{2}[a-z]|[a-z][A-Z]{2}|\d[A-Z]/.test(body) && body.length < 30) ||
    /[A-Za-z\d]{20}/.test(body.replace(/(?:[A-Z][a-z]{3,20}){2}|(.)\1{7}/g, "-")) ||
    /^\d{6}/.test(body)
  );
}

function withoutStop(token: string): string {
  return token.endsWith(".") ? token.slice(0, -1) : token;
}
