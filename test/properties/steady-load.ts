/** A load that is worth skipping. The parts change its producer, its group and its topic. */
export const steady = (changes = {}, { producer = {}, group = {}, topic = {} } = {}) => ({
  duration: "80s",
  brokers: 2,
  brokerConfig: { "offsets.topic.num.partitions": 1, "offsets.topic.replication.factor": 2 },
  topics: [
    {
      name: "t",
      partitions: 2,
      replicationFactor: 2,
      assignment: [
        [0, 1],
        [1, 0],
      ],
      ...topic,
    },
  ],
  producers: [
    { name: "p", topic: "t", rate: 2000, keys: 10, config: { acks: 1, "linger.ms": 5 }, ...producer },
  ],
  groups: [{ name: "g", topics: ["t"], config: { "auto.offset.reset": "earliest" }, ...group }],
  ...changes,
});
