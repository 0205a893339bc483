import { stem } from "../text/words.js";

/** The vocabulary of software and its business. Words that are as common in private life, such as "call", are left out. */
const WORK = `access account agent alert algorithm alias analysis api app application architecture argument array artifact
  assertion asset async audit auditor auth authentication backend backlog backup bandwidth batch benchmark billing
  binary boolean branch break broken browser bucket budget bug build bump bundle button byte cache callback
  certificate changelog cheap checkout ci cli client cloud cluster code codebase column command comment commit
  compatibility compile compiler complexity compliance component config configuration connection consistent console
  constant container contract convention cookie corrupt cost coverage cpu crash credential cron css csv currency
  cursor customer dashboard data database dataset db deadlock debt debug decimal default dependency deploy
  deployment deprecated design dev diff directory disk dns doc docker documentation domain downtime draft duplicate
  edit element encoding endpoint engine enum env environment error escalation exception expensive export fail faster
  feature field file finance fixture flag flaky float folder format formatter framework freeze frontend function
  gateway generated git github handler hash header hook hotfix html http implement import incident index infra
  infrastructure input insecure install integer integration interface invoice issue javascript job json kernel key
  kubernetes latency layout ledger legacy legal library licence license lint linter load localhost lock lockfile log
  logic main maintain markdown memory merge message method metric middleware migrate migration mock model module
  monorepo namespace network node npm null object obsolete outage output overhead overwrite package parameter parse
  parser password path payload payment performance permission pipeline plan platform plugin pnpm pod policy pool
  port pr price pricing prod product production project prompt protected protocol provider proxy publish push python
  qa query queue quota race readable readme rebase refactor refund regex registry regression release reliable render
  replica repo repository reproducible request response retry review reviewer revision risk rollback rollout route
  row runner runtime safe sandbox schema scope script sdk secret security server service shell ship simple simpler
  site sla slow slower snapshot socket software source spec sprint sql stable stack staging storage string style
  subscription suite support sync syntax system tab table tag team template tenant terminal test thread ticket
  timeout timestamp timezone token tool traffic transaction type typescript ui unsafe unsupported update upgrade
  upload upstream url user utc validation variable vat vendor version warning webhook worker workflow workspace
  wrapper yaml`;

const known = new Set(WORK.split(/\s+/).map(stem));

export function isWorkWord(word: string): boolean {
  return known.has(stem(word.toLowerCase()));
}
