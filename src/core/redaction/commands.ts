import type { Rule } from "./rule.js";
import { isLiteral } from "./values.js";

const Q = String.raw`\\{0,7}["']`;
/** An argument, with or without quotes. */
const VALUE = String.raw`(?:${Q}([^"'\\\n]{3,200})|([^\s"'\x60\\-][^\s"'\x60\\]{2,200}))`;
const ARGUMENT = String.raw`[^\s|;&-][^\s|;&]{0,200}`;
/** Any arguments of the same command. */
const AND = String.raw`(?: [^\s|;&]{1,200}){0,16}?`;

/** The command text before a password that is passed as a positional argument or with a short flag. */
const BEFORE = [
  `(?:mysql(?:dump|admin|import|sh)?|mariadb(?:-dump)?|7za?|unrar|rar)${AND} -p`,
  `sshpass -p ?`,
  `(?:mongo(?:sh|dump|restore|export|import)?|(?:docker|podman|az|oc|cf|registry) login|cqlsh|cypher-shell|xfreerdp|rdesktop)${AND} (?:-p |/p:)`,
  `(?:sqlcmd|bcp|isql|ipmitool|mosquitto_[ps]ub|zip|unzip)${AND} -P ?`,
  `(?:redis|valkey)-cli${AND} (?:-a|--pass|AUTH) `,
  `ldap(?:search|add|modify|delete|passwd|whoami)${AND} -w ?`,
  `snmp(?:walk|get|set|bulkwalk)${AND} -[cAX] `,
  `openssl (?:enc|aes[\\w-]{0,12})${AND} -k `,
  `security [a-z-]{1,30}${AND} -[pw] `,
  String.raw`net use [A-Z*]: \S{1,100} (?!/)`,
  String.raw`(?:jwt\.(?:sign|verify|encode|decode)|createHmac)\([^()\n]{1,120}?, (?=${Q}(?![HRE]S\d))`,
  `ssh-keygen${AND} -[NP] `,
  `(?:smbclient|rpcclient|smbget)${AND} (?:-U ?|--user=)${Q.replace("[\"']", "[\"']?")}[\\w./\\\\@-]{1,64}%`,
  `(?:lftp${AND} -u |https?${AND} (?:-a|--auth) )[\\w.@-]{1,64}[:,]`,
  `(?:sqlplus|expdp|impdp|rman)${AND} \\w{1,30}/`,
  `htpasswd -\\w{0,4}b\\w{0,4}(?: -\\w(?: \\d+)?){0,3}(?: ${ARGUMENT}){1,2} (?=\\S{1,200}(?:$|[\\n\\x60]| [|>&]))`,
  `(?:rabbitmqctl (?:add_user|change_password)|wpa_passphrase|mosquitto_passwd -b ${ARGUMENT}|net user) ${ARGUMENT} (?!/)`,
  `net use${AND} /user:\\S{1,80} (?!/)`,
  `mc (?:alias set|config host add)(?: ${ARGUMENT}){3} `,
  `ConvertTo-SecureString(?: -String)? `,
  String.raw`(?:requirepass|masterauth|rootpw|wifi-sec\.psk|snmp-server community|enable secret(?: \d)?) (?!(?:in|is|to|and|the|for|directive|option|setting)\b)`,
];

const argument = ([, quoted, bare]: RegExpExecArray): string | false => {
  const value = quoted ?? bare?.replace(/@[\w./:-]+$(?<=@(?:\/\/.*|.*[.:/].*))|[;,.)]$/, "") ?? "";
  return isLiteral(value) && !/^pass(?:word)?$/i.test(value) && value;
};

/** Passwords in command lines and connection strings, recognised by position alone. */
export const COMMANDS: Rule[] = [
  {
    kind: "password",
    pattern: new RegExp(String.raw`(?:\b|\\n)(?:${BEFORE.join("|")})${VALUE}`, "g"),
    secretIn: argument,
  },
  {
    kind: "password",
    pattern: new RegExp(
      String.raw`(?: --?(?:[a-z]{1,12}-){0,2}(?:password|passphrase|(?:store|key|srcstore|deststore)pass)(?= ${Q}| \S{1,200}(?: -|$|\n| \\))| -pass(?:in|out)?(?= pass:)) (?:pass:)?${VALUE}`,
      "g",
    ),
    secretIn: (match) => !/^(?:flag|option|argument)\W?$/.test(match[2] ?? "") && argument(match),
  },
  {
    kind: "password",
    pattern: new RegExp(
      String.raw`(?:echo|printf)(?: -[ne])? (?:${Q})?(?:[a-z_][\w-]{0,30}:)?([^\s"'\\|]{3,200})(?:${Q})? ?\|[^|\n]{0,120}?(?:chpasswd|sudo -\w?S|-stdin|passphrase-fd|kinit|secret (?:put|create|set))`,
      "g",
    ),
    secretIn: argument,
  },
  {
    // Go's MySQL driver, Oracle's JDBC, and a line of .pgpass.
    kind: "password",
    pattern:
      /@(?:tcp|unix)\((?<=\w:([^\s"'\x60:]{3,100})@\w+\()|jdbc:oracle:\w+:\w+\/([^\s"']{3,100})@|:(?:[56]43\d|\*):[\w*-]{1,63}:[a-z_][\w-]{0,62}:([^\s"'\x60\\]{4,200})/g,
    spansIn({ 0: whole, 1: behind, 2: oracle, 3: last, index }) {
      const value = behind ?? oracle ?? last ?? "";
      const end = behind ? index : index + whole.length - (oracle ? 1 : 0);
      return isLiteral(value) && !/^pass(?:word)?$|^%/i.test(value) ? [[end - value.length, end]] : [];
    },
  },
];
