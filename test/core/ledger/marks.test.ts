import { expect, test } from "vitest";
import {
  findingIn,
  markersIn,
  STATUS_MARK,
  subIssueMark,
  withFinding,
  withMarker,
  withTicket,
} from "../../../src/core/ledger/marks.ts";

test("marks are spelled as earlier posts hold them", () => {
  expect(withMarker("Text", "a1")).toBe("Text\n\n<!-- slicewise:a1 -->");
  expect(withTicket("Text", "1-2-x")).toBe("Text\n\n<!-- slicewise:run-1-2-x -->");
  expect(withFinding("Text", "B2")).toBe("Text\n\n<!-- slicewise:finding-B2 -->");
  expect(STATUS_MARK).toBe("### Slicewise:");
  expect(subIssueMark(1, "s2")).toBe("Slice s2 of #1. Slicewise builds it");
});

test("a mark is read back from the end of a body, and from nowhere else", () => {
  expect(markersIn(withMarker(withTicket("Text", "1-2-x"), "a1"))).toEqual({ write: "a1", ticket: "1-2-x" });
  expect(markersIn(`${withMarker("Text", "a1")}\r\n`)).toEqual({ write: "a1", ticket: undefined });
  expect(markersIn(`${withMarker("Text", "a1")} and more`)).toBeNull();
  expect(findingIn(withFinding(withFinding("Quoted", "B1"), "M3"))).toBe("M3");
  expect(findingIn(`${withFinding("Text", "B1")} and more`)).toBeUndefined();
});
