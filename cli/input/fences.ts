/** Text that was pasted through a chat or a forum has Markdown's ``` lines around it. */
export const withoutFences = (text: string): string => text.replace(/^```\w*[ \t]*$/gm, "");
