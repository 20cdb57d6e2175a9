// What comes along when commands are copied from a web page or from another terminal.

const PROMPT =
  /^\s*(?:[$%>❯➜]|[\d:.]{3,12} \$|(?:PS )?[A-Z]:\\[^>]{0,200}>|(?:\(\w+\) )?\[?[\w.-]{1,64}@[\w.-]{1,99}[^=$#]{0,200}[$#]|(?:ba)?sh-[\d.]+[$#]|#(?= \S*kafka-[a-z-]+(?:\.sh)? -))(?:\s+|$|(?=bin\/|kafka-))/;

export const hasPrompt = (line: string): boolean => PROMPT.test(line);

export const withoutPrompt = (line: string): string =>
  line.replace(/^[\uFEFF\u200B]+/, "").replace(PROMPT, "");

/** A program's name without its folder and its ending. */
export const programOf = (word: string): string => word.replace(/^.*[/\\]/, "").replace(/\.(sh|bat)$/, "");

/** These only say where a command runs. */
export const WRAPPERS = ["docker", "docker-compose", "podman", "kubectl", "sudo"];

const PIPED = String.raw`(?:echo|printf|seq|cat) .{0,10000}\|\s*`;
const WRAPPER = `(?:${WRAPPERS.join("|")}) `;
const TOOL = String.raw`(?:\S{0,200}[/\\])?kafka-[a-z-]+(?:\.sh|\.bat)?\s+["$\\–—-]`;
/** A wrapper's line may also break before it has named its tool. */
const WRAPPED = String.raw`${WRAPPER}(?:.{0,500}\s)?(?:${TOOL}|\\\s*$)`;
const KAFKA_COMMAND = new RegExp(`^(?:${PIPED})?(?:${TOOL}|${WRAPPED})`);

/** Whether the line starts one of Kafka's tools, or pipes into one. */
export const runsKafkaTool = (line: string): boolean => KAFKA_COMMAND.test(withoutPrompt(line).trimStart());

/** How a line of output begins. A pasted line that begins alike is the output in somebody's example. */
export const startOf = (line: string): string => /^\s*([\w-]*)/.exec(line)?.[1] ?? "";
