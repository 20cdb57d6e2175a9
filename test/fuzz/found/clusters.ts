export const oneTopic = { duration: "20s", brokers: 3, topics: [{ name: "t", assignment: [[0, 1, 2]] }] };

export const twoTopics = {
  kafka: "4.1",
  duration: "30s",
  brokers: 1,
  topics: [{ name: "t" }, { name: "u", partitions: 2 }],
  producers: [{ name: "p", topic: "u", rate: 2, stop: "10s", partitioner: "round-robin" }],
};
