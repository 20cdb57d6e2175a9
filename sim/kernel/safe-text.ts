// Removes secrets and control characters from users' text, so that it can be stored and shown.

/** Kafka's own word for a password that it does not print. */
export const HIDDEN = "[hidden]";

/** Control characters, and the marks that reorder or break a line. */
export const unsafeCharacters = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Spells out each unsafe character but the tab, so that the line cannot move the cursor or change a terminal. */
export const withEscapes = (line: string): string =>
  line.replace(unsafeCharacters, (each) =>
    each === "\t" ? each : `\\u${each.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/**
 * Matches the text just before a secret. The end of a secret cannot be known, so the rest of its line is
 * hidden too.
 */
const beforeSecret =
  /(?:passw(?:or)?d|passphrase|secret|token|jaas[._]config|keystore[._]key|user[._]info|(?:api|access|master|secret)[._-]?key)\\?["']?[ \t]{0,9}[=:][ \t]{0,9}|LoginModule[ \t]{1,9}(?:required|requisite|sufficient|optional)[ \t]/i;
const privateKey = /-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]{0,30}KEY-----|$)/g;
/** A password may hold "/" and "@". What looks like a port and a path is none. */
const passwordInAddress = /(:\/\/[^\s/:@]{0,200}:)(?!\d{1,5}[/,])[^\s"']{1,200}@/g;
const tokenInAddress = /(:\/\/)[\w-]{16,200}@/g;

export const announcesSecret = (text: string): boolean => beforeSecret.test(text);

/** Hides private keys, and the passwords in addresses. Every line keeps its number. */
export function hideKeysAndLogins(text: string): string {
  return text
    .replace(privateKey, (key) => HIDDEN + key.replace(/[^\r\n]/g, ""))
    .replace(passwordInAddress, `$1${HIDDEN}@`)
    .replace(tokenInAddress, `$1${HIDDEN}@`);
}

export function hideSecrets(text: string): string {
  return hideKeysAndLogins(text).replace(/.+/g, (line) => {
    const found = beforeSecret.exec(line);
    return found ? line.slice(0, found.index + found[0].length) + HIDDEN : line;
  });
}

/** Returns the text as one line, with no secret and no control character. */
export function safeLine(text: string): string {
  return hideSecrets(text.replace(/[\t\r\n]+/g, " ").replace(unsafeCharacters, ""));
}

/** Works like `safeLine`, but keeps the line breaks. */
export function safeText(text: string): string {
  return hideSecrets(text).split(/\r?\n/).map(safeLine).join("\n");
}
