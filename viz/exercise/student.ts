// Who is working, kept in this browser so that the id is typed once for all exercises.

import { withStorage } from "../state/storage.ts";

export interface Student {
  id: string;
  name: string;
}

const KEY = "highwater.student.v1";

export const savedStudent = (): Student | null =>
  withStorage((storage) => JSON.parse(storage.getItem(KEY) ?? "null"));

export function saveStudent(student: Student): void {
  withStorage((storage) => storage.setItem(KEY, JSON.stringify(student)));
}
