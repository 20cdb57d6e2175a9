import { expect, test } from "vitest";
import { RestartCalendar } from "../../tools/real-kafka/harness/restart-calendar.ts";

const fault = (action, atS, forS) => ({ do: action, atUs: atS * 1e6, forUs: forS && forS * 1e6 });

test("a run waits until its restarts meet no other run's", () => {
  const calendar = new RestartCalendar();
  expect(calendar.book([fault("kill", 5, 10), fault("stop", 12, 4)], 0)).toBe(0);
  expect(calendar.book([fault("pause", 5, 10), fault("kill", 15, null)], 0)).toBe(0);
  expect(calendar.book([fault("power-off", 5, 9)], 0)).toBe(6000);
  expect(calendar.book([fault("kill", 5, 2)], 1000)).toBe(1000);
});
