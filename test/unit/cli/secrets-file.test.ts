import { afterEach, expect, test, vi } from "vitest";
import { variablesWith } from "../../../cli/serve/secrets-file.ts";
import { scratchFolder } from "../../support/scratch.ts";

const scratch = scratchFolder();
const read = (content) => variablesWith(scratch.write("secrets.env", content));
afterEach(() => vi.unstubAllEnvs());

test.each([
  ["after an indented comment", "OTHER=1\n  # rotated\nTOKEN=new\n"],
  ["after a line of spaces", "OTHER=1\n  \nTOKEN=new\n"],
  ["behind a tab", "OTHER=1\n\tTOKEN=new"],
  ["as a shell would set it", "export TOKEN='new' # rotated\n#TOKEN=old"],
  ["with spaces and a comment", "TOKEN = new # it's rotated\r\n"],
  ["with carriage returns alone", "OTHER=1\rTOKEN=new\r"],
  ["in UTF-16", Buffer.from("\uFEFFTOKEN=new\r\n", "utf16le")],
])("a secret %s replaces the environment's", async (_, content) => {
  vi.stubEnv("TOKEN", "old");
  expect((await read(content))("TOKEN")).toBe("new");
});

test("a value keeps its signs, and the environment supplies what the file lacks", async () => {
  vi.stubEnv("D", "outside");
  const variables = await read('A=a$b\'c==\nB="x#y z"\nC=\n');
  expect(["A", "B", "C", "D"].map(variables)).toEqual(["a$b'c==", "x#y z", "", "outside"]);
});

test.each([
  ["TOKEN: hunter2", "is not NAME=value"],
  ["hunter2", "is not NAME=value"],
  ["TOKEN=a#hunter2", "would be cut short"],
  ["TOKEN=#hunter2", "would be cut short"],
  ['TOKEN="hunter2', "would be cut short"],
  ['TOKEN="a"hunter2"', "would be cut short"],
])("%s is refused with its line number, and is not quoted", async (line, cause) => {
  const { message } = await read(`A=1\n${line}\nB=2\n`).catch((error) => error);
  expect(message).toMatch(new RegExp(`secrets.env:2 .*${cause}`));
  expect(message).not.toContain("hunter2");
});
