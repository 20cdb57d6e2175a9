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
      "clients-slow-handler": { "rdkafka-producer stall": 1400 },
      "clients-consumer-stopped": { "rdkafka-producer stall": 1400 },
      "clients-consumer-paused": { "rdkafka-producer stall": 1400 },
    },
  },
  {
    cause:
      "A slow Java member learns of a rebalance, and turns to another partition, only between polls. Its real polls were longer than those of most seeds. The cause has not been found",
    bounds: {
      "clients-consumer-paused": { "java-group pause": 10996, "java-group last rebalance finished": 4000 },
      "clients-consumer-stopped": { "java-group last rebalance finished": 5000 },
    },
  },
  {
    cause:
      "The kill came within 12 ms of a send, and caught its request. The model has already sent the answer, as it handles a request at once and only delays the response",
    bounds: {
      "clients-long-outage": { "error NETWORK_EXCEPTION": { "other than yes": 1 } },
    },
  },
  {
    cause:
      "Once it was behind, librdkafka sent batches of 50 records and more, and each earned a long throttle. It does so when its socket is full. The model's socket holds 4 MiB and never filled",
    bounds: {
      "clients-quota": { "rdkafka-producer stall": 18000, "rdkafka-producer records acknowledged": 330 },
    },
  },
  {
    cause:
      "kafkajs does not log that it has reset its offset, so the harness counts the skipped records as waiting until the next one is processed",
    bounds: {
      "clients-slow-handler": { "kafkajs-killed pause": 68000 },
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
    cause: "librdkafka took up to 1.3 s longer to resume than on any seed. The cause has not been found",
    bounds: {
      "clients-clean-stop": { "rdkafka-producer stall": 1700 },
    },
  },
  {
    cause:
      "In one run, a record had been copied to the next leader but not yet acknowledged when the broker froze, and so its retry repeated it. No seed's pause falls in that moment",
    bounds: {
      "clients-leader-paused": { "rdkafka-producer duplicates": { "other than yes": 1 } },
    },
  },
  {
    cause:
      "The model's longest wait of a kafkajs send is about one round of retries longer than the real one. The cause has not been found",
    bounds: {
      "clients-long-outage": { "kafkajs-producer stall": 5753 },
      "clients-only-replica-restarted": { "kafkajs-producer stall": 2359 },
    },
  },
  {
    cause: "One real run paused 3 s less than the other two and than the seeds. The cause has not been found",
    bounds: {
      "clients-consumer-stopped": { "kafkajs-group pause": 3400 },
    },
  },
  {
    cause:
      "In every real run some 75 sends were still retrying when the broker returned. The seeds have any number up to that. The cause has not been looked for",
    bounds: {
      "clients-only-replica-restarted": { "kafkajs-producer records reordered": 36 },
    },
  },
  {
    cause:
      "In one run, a few refused records were probably sent to the old leader again, and so were overtaken. Few seeds or none have that race",
    bounds: {
      "clients-leader-cut-off": { "rdkafka-producer reorders": { "other than yes": 1 } },
      "clients-leader-paused": { "rdkafka-producer reorders": { "other than yes": 1 } },
    },
  },
  {
    cause:
      "On a few seeds a whole backlog is written twice, probably because its request times out before TCP has sent it again. No real run did that",
    bounds: {
      "clients-producers-cut-off": { "rdkafka-producer records duplicated": 284 },
    },
  },
  {
    cause:
      "On one seed in 50 the backlog reaches the returning broker just before it leads, or in a request that is about to time out",
    bounds: {
      "clients-long-outage": { "java-producer records reordered": 20 },
    },
  },
  {
    cause:
      "On most seeds a request is sent before the killed broker's sockets have closed. None was in the real runs",
    bounds: {
      "clients-zookeeper-leader-killed": { "error NETWORK_EXCEPTION": { yes: 0.7 } },
    },
  },
];
