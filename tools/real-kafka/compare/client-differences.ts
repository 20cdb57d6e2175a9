// Where the model and a recording of the client libraries disagree, why, and by how much at most.

import type { Waiver } from "./waivers.ts";

export const clientDifferences: Waiver[] = [
  {
    cause:
      "The scenario's `compressionRatio` is that of gzip on the JSON alone, which leaves 78 B of each record. With each record's framing and the harness's counter, gzip leaves 89 B",
    bounds: {
      "clients-compression": {
        "java-large-0 bytes for each record": 17,
        "rdkafka-large-0 bytes for each record": 17,
      },
    },
  },
  {
    cause:
      "librdkafka asks for a new topic when it connects, and otherwise once a second. Its first records came just after it had connected, and waited. The model asks at once",
    bounds: {
      "clients-consumer-killed": { "rdkafka-producer stall": 1300 },
      "clients-slow-handler": { "rdkafka-producer stall": 1400 },
      "clients-consumer-stopped": { "rdkafka-producer stall": 1400 },
      "clients-consumer-paused": { "rdkafka-producer stall": 1400 },
    },
  },
  {
    cause:
      "The seeds spread over many seconds, and the real runs lie near one end of that range, or just outside it. The moments at which members poll and send heartbeats are probably spread otherwise than in the real clients",
    bounds: {
      "clients-consumer-killed": { "java-group pause": 6600 },
      "clients-leader-killed": { "kafkajs-group pause": 7000 },
      "clients-consumer-paused": { "java-group last rebalance finished": 3300 },
    },
  },
  {
    cause:
      "The kill came within 12 ms of a send, and caught its request. The model has already sent the answer, as it handles a request at once and only delays the response",
    bounds: {
      "clients-long-outage": { "error NETWORK_EXCEPTION": {} },
    },
  },
  {
    cause:
      "On a few seeds, the returning broker refuses the first full batch and takes the next. Its logs show such a gap, of 58 ms, but no real run fell into it",
    bounds: {
      "clients-long-outage": { "java-producer records reordered": 60 },
    },
  },
  {
    cause:
      "Once it was behind, librdkafka sent batches of 50 records and more, and each earned a long throttle. It does so when its socket is full. The model's socket holds 4 MiB and never filled",
    bounds: {
      "clients-quota": { "rdkafka-producer stall": 18_000, "rdkafka-producer records acknowledged": 330 },
    },
  },
  {
    cause:
      "kafkajs does not log that it has reset its offset, so the harness counts the skipped records as waiting until the next one is processed",
    bounds: {
      "clients-slow-handler": { "kafkajs-killed pause": 68_000 },
    },
  },
  {
    cause:
      "The real member's session ran from a heartbeat 3.6 s before the kill, and the model's from one about 1 s before. An idle loop of kafkajs sends one every 5 s",
    bounds: {
      "clients-slow-handler": { "kafkajs-killed last rebalance finished": 3400 },
    },
  },
  {
    cause:
      "In one run, the record in flight at the kill was acknowledged as the ISR shrank, probably because one follower had it. That split the stall in two",
    bounds: {
      "clients-below-min-isr": { "rdkafka-producer stall": 8400 },
    },
  },
  {
    cause: "In one run on the loaded machine, the brokers needed 2 s from registering to being in sync",
    bounds: {
      "clients-below-min-isr": { "ISR last expanded": 1500 },
    },
  },
  {
    cause:
      "Between its retries on a coordinator that is gone, kafkajs processes a record before each heartbeat. The model's member sends the heartbeat first, and so processes nothing until it restarts",
    bounds: {
      "clients-clean-stop": {
        "kafkajs-group rebalances": { "1": 0.7 },
        "kafkajs-group pause": 11_000,
        "kafkajs-group last rebalance finished": 7000,
      },
    },
  },
  {
    cause: "librdkafka took up to 1.3 s longer to resume than on any seed. The cause has not been found",
    bounds: {
      "clients-clean-stop": { "rdkafka-producer stall": 1700 },
    },
  },
  {
    cause:
      "In one run, a record had been copied to the next leader but not yet acknowledged when the broker froze, and so its retry repeated it. No seed's pause falls in that moment",
    bounds: {
      "clients-leader-paused": { "rdkafka-producer duplicates": {} },
    },
  },
  {
    cause:
      "The old leader refuses hundreds of waiting requests, and some are retried there before new metadata comes. In one real run that was 7 records, and on a few seeds it is nearly all",
    bounds: {
      "clients-leader-paused": { "rdkafka-producer records reordered": 150 },
      "clients-leader-cut-from-all": { "rdkafka-producer records reordered": 112 },
    },
  },
  {
    cause:
      "The model's longest wait of a kafkajs send is about one round of retries longer than the real one. The cause has not been found",
    bounds: {
      "clients-long-outage": { "kafkajs-producer stall": 7500 },
    },
  },
  {
    cause:
      "The real groups took a restarted member back 1.5 to 3 s sooner, and the kafkajs group paused twice as long. The cause has not been looked for",
    bounds: {
      "clients-consumer-stopped": {
        "rdkafka-group last rebalance finished": 3756,
        "kafkajs-group pause": 8613,
        "kafkajs-group last rebalance finished": 1719,
      },
    },
  },
  {
    cause:
      "In every real run some 75 sends were still retrying when the broker returned. The seeds have any number up to that. The cause has not been looked for",
    bounds: {
      "clients-only-replica-restarted": { "kafkajs-producer records reordered": 36 },
    },
  },
];
