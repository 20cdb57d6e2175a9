// The ways in which a command fails.

/** The console itself cannot do this. The message gives the cause and the remedy. */
export class Refusal extends Error {}

/** A tool prints this with its usage, and exits with status 1. */
export class UsageError extends Error {}

/** An exception inside one of Kafka's tools. Each tool has its own way to print it. */
export class JavaException extends Error {
  constructor(
    readonly className: string,
    message: string,
  ) {
    super(message);
  }

  /** As Java prints it, without the stack. */
  override toString(): string {
    return `${this.className}: ${this.message}`;
  }
}

/** One of `org.apache.kafka.common.errors`, without the "Exception". */
export const kafkaError = (name: string, message: string) =>
  new JavaException(`org.apache.kafka.common.errors.${name}Exception`, message);

export const illegalArgument = (message: string) =>
  new JavaException("java.lang.IllegalArgumentException", message);

/** Java's exception around another has that one's text as its message. */
export const wrapped = (cause: JavaException, className = "java.util.concurrent.ExecutionException") =>
  new JavaException(className, String(cause));

export const unknownTopic = () =>
  kafkaError("UnknownTopicOrPartition", "This server does not host this topic-partition.");

export const timedOut = (call: string) =>
  kafkaError("Timeout", `Timed out waiting for a node assignment. Call: ${call}`);
