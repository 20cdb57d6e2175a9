// The course that the page teaches: the one that `highwater course` wrote into it, or else the bundled one.

import { bundledExercises } from "../../exercises/index.ts";
import { bundledLessons } from "../../lessons/index.ts";
import type { Course, CourseEntry } from "../../sim/index.ts";

const supplied = document.getElementById("supplied-course");

export const isOwnCourse = supplied !== null;

export const course: Course = supplied
  ? JSON.parse(supplied.textContent)
  : {
      id: "",
      title: "Kafka, from the first record",
      summary: `${bundledLessons.length} short lessons, about an hour and a half in all. You predict what will happen, watch a simulated cluster do it, and then get the reason. Each ends with a challenge.`,
      entries: bundledLessons.map((lesson) => ({ ...lesson, kind: "lesson" })),
    };

/** The bundled course offers these after its lessons, and does not count them. */
export const extraExercises: readonly CourseEntry[] = supplied
  ? []
  : bundledExercises.map((exercise) => ({ ...exercise, kind: "exercise" }));

export const entryNamed = (name: string | null): CourseEntry | undefined =>
  [...course.entries, ...extraExercises].find((entry) => entry.name === name);

/** Counts from 1. It is 0 for what is not part of the course. */
export const ordinalOf = (name: string | null): number =>
  course.entries.findIndex((entry) => entry.name === name) + 1;
