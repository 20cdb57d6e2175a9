// Kafka's commands. The worker loads them when the sandbox opens.

export { Session } from "../../sim/console/index.ts";
