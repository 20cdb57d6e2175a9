export { type Course, type CourseEntry, type CourseFile, isPathEntry, readCourse } from "./course.ts";
export { notesOf, type StepNotes } from "./notes.ts";
