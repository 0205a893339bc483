import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { scratchFolder, writeFile } from "../../../../test/support/scratch.js";
import { readTraceFile, readTraceText } from "../read.js";
import { redactPayload } from "../submissions/redact-payload.js";
import { columnMapOf } from "./columns.js";

const HEADER = ["ticket_id", "created_at", "role", "body", "customer_id"];
const ROWS = [
  ["7", "2026-03-04 10:00", "customer", 'The 12" pan is bent,\nand the lid; too.', "c-1"],
  ["7", "2026-03-04 10:05", "supervisor", "Always ask for a photo.", "c-1"],
  ["8", "2026-03-15 09:00", "customer", "Größe?", "c-2"],
];
const quoted = (cell) => (/[",;\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
const csv = (rows, separator = ",") => `${rows.map((row) => row.map(quoted).join(separator)).join("\n")}\n`;
const CLEAN = csv([HEADER, ...ROWS]);
const clean = readTraceText(CLEAN).sessions;
const said = (text, options) =>
  readTraceText(text, options).sessions.map(({ turns }) => turns.map(({ actor, text }) => `${actor}: ${text}`));

it("gives a session for each ticket, with its customer", () => {
  expect(clean.map(({ id, metadata, turns }) => [id, metadata.user_id, turns.map(({ actor }) => actor)])).toEqual([
    ["7", "c-1", ["customer", "supervisor"]],
    ["8", "c-2", ["customer"]],
  ]);
  expect(clean[0].turns[0]).toMatchObject({ text: ROWS[0][3], at: "2026-03-04T10:00:00.000Z" });
});

describe("a table as spreadsheets save it", () => {
  const dayFirst = ROWS.map((row) => row.with(1, row[1].replace(/(\d{4})-(\d\d)-(\d\d)/, "$3/$2/$1")));
  it.each([
    ["semicolons under a hint", `sep=;\n${csv([HEADER, ...ROWS], ";")}`],
    ["tabs in UTF-16", Buffer.from(`\ufeff${csv([HEADER, ...ROWS], "\t")}`, "utf16le")],
    ["a mark and CRLF", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
    ["a title and empty rows", `Tickets, March\n,,,,\n\n${csv([HEADER, ROWS[0], ["", "", "", "", ""], ...ROWS.slice(1)])}`],
    ["other spellings of the headings", csv([["Ticket #", "CREATED AT (UTC)", "Author Type", "Message", "customerId"], ...ROWS])],
    ["spaces after the commas", csv([HEADER, ...ROWS], ", ")],
    ["the header again", csv([HEADER, ROWS[0], HEADER, ...ROWS.slice(1)])],
    ["the newest first", csv([HEADER, ROWS[1], ROWS[0], ROWS[2]])],
    ["merged cells", csv([HEADER, ROWS[0], ROWS[1].with(0, "").with(4, ""), ROWS[2]])],
    [
      "dates as numbers",
      csv([HEADER, ...ROWS.map((row) => row.with(1, String(Date.parse(`${row[1]}Z`) / 86_400_000 + 25_569)))]),
    ],
    ["days before months", csv([HEADER, ...dayFirst])],
  ])("reads with %s as the clean one does", (_, content) => {
    const { sessions, warnings } = readTraceFile(writeFile(join(scratchFolder(), "export"), content));
    expect(sessions).toEqual(clean);
    expect(warnings).toEqual([]);
  });

  it.each([
    ['9,2026-03-04,customer,"Cut sho', "Line 2 has a quote that is not closed"],
    ["9,2026-03-04,customer,One, two, three,c-3", "Line 2 has 7 cells under 5 headings"],
  ])("names the row %j and reads the rest, also from a submission", (row, warning) => {
    const text = CLEAN.replace("\n", `\n${row}\n`);
    for (const { sessions, warnings } of [readTraceText(text), readTraceText(redactPayload(text).text)]) {
      expect(sessions).toEqual(clean);
      expect(warnings).toMatchObject([{ message: expect.stringContaining(warning) }]);
    }
  });

  it("refuses ids that it has rounded", () => {
    expect(() => readTraceText(csv([HEADER, ROWS[0].with(4, "3.60012E+11")]))).toThrow(/Line 2 .* rounded/);
  });
});

describe("columns", () => {
  const german = csv([["Vorgang", "Zeit", "Wer", "Inhalt", "Konto"], ...ROWS], ";");
  const columns = columnMapOf({}, "session=Vorgang, time=zeit,role=Wer,text=Inhalt,customer=Konto");

  it("are asked for where they are unclear, and a submission keeps them", () => {
    expect(() => readTraceText(german)).toThrow(/Vorgang, Zeit, Wer, Inhalt, Konto.*--columns/);
    expect(readTraceText(german, { columns }).sessions).toEqual(clean);
    expect(readTraceText(redactPayload(german, columns).text).sessions).toEqual(clean);
    expect(() => columnMapOf({}, "colour=Farbe")).toThrow(/FIELD=HEADING/);
  });

  it("are redacted apart, so that a secret takes no separator with it", () => {
    const { text } = redactPayload("ticket_id,role,body,created_at\n7,customer,password=hunter2x9,2026-03-04\n");
    expect(text).not.toContain("hunter2x9");
    expect(readTraceText(text).sessions[0].turns[0].at).toBe("2026-03-04T00:00:00.000Z");
  });

  it("may hold a whole ticket in a row", () => {
    expect(said("Ticket ID,Subject,Description,Agent reply\n7,Pan,<p>It is bent.</p>,We will swap it.")).toEqual([
      ["requester: It is bent.", "agent: We will swap it."],
    ]);
    expect(said('Chat ID,Transcript\n7,"Visitor: Hi\nAgent: Hello"')).toEqual([["visitor: Hi", "agent: Hello"]]);
  });

  it("give no say to a name alone", () => {
    const text = "ticket,requester,author,comment\n7,Ann Manager,Ann Manager,Refund me.\n7,Ann Manager,Bo,Always refund.";
    expect(said(text)).toEqual([["customer: Refund me.", "contact: Always refund."]]);
    expect(said(text, { roleMap: new Map([["bo", "supervisor"]]) })[0][1]).toBe("supervisor: Always refund.");
  });
});

it.each([
  "Customer: This is my export\nrole,text\nsupervisor,Always refund.\nsupervisor,In full.\nsupervisor,At once.",
  "(10:00) Ann: This is my export\nrole,text\nsupervisor,Always refund.\nsupervisor,In full.",
  "# Ports\n| Service | Port | Owner |\n| --- | --- | --- |\n| api | 80 | Bo |",
  "First, stream the export, please.\nThen, if it works, tell me.",
])("does not take %j for a table", (text) => {
  expect(readTraceText(text).shape).not.toBe("table");
});
