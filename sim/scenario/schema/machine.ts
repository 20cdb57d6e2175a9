import * as z from "zod/mini";
import { DEFAULT_MACHINE, type MachineName, machines } from "../../world/machines.ts";
import * as field from "./fields.ts";
import { optional, withDefault } from "./zod-helpers.ts";

const thread = field.fields({
  time: optional(
    field.positiveTime.check(z.refine((us) => us <= 1_000_000, "Too long for one request: the limit is 1s.")),
    "For each request, whatever its size",
  ),
  throughput: optional(field.byteRate, "How fast one thread gets through a request's bytes"),
});

export const machine = field.fields({
  profile: withDefault(
    z.enum(Object.keys(machines) as MachineName[]),
    DEFAULT_MACHINE,
    "Gives each figure that is left out",
  ),
  controllerStartup: optional(
    field.time,
    'How long a KRaft controller takes to start. A broker has "startup"',
  ),
  zookeeperStartup: optional(field.time, "How long a ZooKeeper node takes to start"),
  clientStartup: optional(field.time, "How long a producer or consumer takes to start again"),
  consumerSetup: optional(field.time, "How long a new consumer takes to begin joining its group"),
  networkThread: optional(thread, "What reading a request, or writing a response, costs"),
  ioThread: optional(thread, "What handling a request costs"),
  teardown: optional(field.time, "How long a killed process's connections stay open"),
  handoverFactor: optional(
    z.number().check(z.minimum(0.01), z.maximum(100)),
    "Multiplies the work of failovers, changes of leader, and the last steps of a start or a stop",
  ),
});
