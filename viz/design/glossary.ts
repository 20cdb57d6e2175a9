/** Every term that the page uses, in the order in which a newcomer needs them. */
export const glossary = {
  record: "One message: a value, and perhaps a key.",
  topic: "A named stream of records, split into partitions.",
  partition: "One ordered log of a topic's records. orders-0 is partition 0 of the topic orders.",
  offset: "A record's position in its partition, counted from 0.",
  broker: "A Kafka server. It stores replicas and answers clients.",
  rack: "Machines that can fail together, such as an availability zone.",
  replica: "One broker's copy of a partition.",
  leader: "The replica that takes a partition's writes. The others copy from it.",
  follower: "A replica that copies the leader's log by fetching from it.",
  ISR: "The in-sync replicas: the leader, and the followers that have kept up with it. A new leader is chosen from them.",
  "log end": "The offset that a replica's next record will get.",
  "high watermark":
    "The offset below which every in-sync replica has the records. Consumers read only up to it.",
  epoch:
    "A number that rises with each change of leader, so that brokers and clients can tell an old leader from the new one.",
  "stale leader":
    "A broker that was replaced as leader and has not been told. What it accepts now is thrown away later.",
  truncation: "A replica drops the end of its log, to agree with the leader.",
  producer: "A client that writes records.",
  acks: "What a producer waits for: nothing (0), the leader (1), or every in-sync replica (all).",
  "min ISR": "min.insync.replicas: with fewer in-sync replicas than this, writes with acks=all are refused.",
  "unclean election":
    "Making a replica outside the ISR the leader. The partition works again, without the records that it lacks.",
  controller: "The one node that elects leaders and tells the brokers.",
  ZooKeeper:
    "The service that stores the cluster's metadata and tracks which brokers are alive, before Kafka 4.0.",
  KRaft:
    "Kafka's own Raft quorum of controllers, which keeps the metadata in a replicated log in place of ZooKeeper.",
  session: "A lease that a node keeps alive with heartbeats. When it runs out, the node counts as dead.",
  znode: "One entry in ZooKeeper's tree. An ephemeral one goes when its owner's session ends.",
  watch: "A request to be told, once, when a znode changes.",
  "consumer group": "Consumers that share the work of reading: each partition goes to one of them.",
  coordinator: "The broker that tracks a group's members and stores its committed offsets.",
  rebalance: "A group assigns its partitions again, because a member came or went.",
  generation: "A number that rises with each rebalance of a group.",
  lag: "The readable records past a group's committed offsets, as kafka-consumer-groups counts them. It includes what was processed since the last commit.",
  unread:
    "The readable records past a consumer's own position, which runs ahead of its group's committed offset.",
  transaction: "Records, in any partitions, that their producer commits or aborts together.",
  marker:
    "What a coordinator writes to each partition of a transaction to end it there. It takes an offset, and no application reads it.",
  "last stable offset":
    "The first offset of the oldest open transaction, or else the high watermark. A read_committed consumer reads only up to it.",
  read_committed:
    "The isolation.level at which a consumer waits for each transaction to end, and drops the records of those that abort.",
  "transaction coordinator":
    "The broker that stores a transactional id's state, times its transactions out, and writes their markers.",
  "producer epoch":
    "A number that rises when a producer takes over a transactional id, and from 4.0 with each transaction. An older one is fenced.",
  pipeline: "A group that writes one record for each that it processes.",
  "existing data":
    "What a partition held when the run began. It can be copied, read, deleted and lost like any other.",
  reassignment:
    "A move of partitions to other brokers. The new replicas copy the whole log before the old ones go.",
  acknowledged: "Records that the producer was told had been written.",
  lost: "Records that were acknowledged, and are not in the log at the end.",
  failed: "Records that the producer gave up on. The application was told.",
  duplicated: "Extra copies in the log, left by a retry of a write that had succeeded.",
  reprocessed: "Extra times that a group processed a record.",
  "missing output": "Inputs that a pipeline has left behind, and that made no record in its output.",
  "repeated output": "Extra records that a pipeline wrote for the same input.",
  "aborted reads": "Records that a group processed, although their transaction was aborted.",
  aborted: "Records that were written in a transaction that did not commit.",
  torn: "Transactions that a reader sees only in part, or sees although they were aborted.",
  skipped: "Records that a group passed over and never processed.",
  "longest stall": "The longest that one partition had records waiting to be written and none acknowledged.",
  "longest pause": "The longest that one partition had records waiting to be read and none processed.",
  "p99 latency":
    "The time from send to acknowledgement that 99 in 100 records stayed within, for the slowest producer.",
  diverged: "Partitions whose replicas end the run with different records at the same committed offset.",
  reordered: "Records that are in the log before one that their producer had sent earlier.",
  "out of order":
    "Records that a group processed after a later one with the same key, from the same producer.",
  "mirrored twice": "Extra copies that a mirror wrote to its target.",
  "move takes":
    "The length of the longest reassignment. For one still under way, it is an estimate from its last rate.",
  "failed disks": "How many times a log directory failed or filled up.",
  "offline for": "The time that the worst partition spent without a leader.",
  refusals: "Writes that were answered with NOT_ENOUGH_REPLICAS, retries included.",
  "no coordinator": "The time that the worst-off group spent without a coordinator.",
  "not mirrored": "Acknowledged records that a mirror's target lacks at the end.",
  "idle consumers": "Members of a group that end the run with no partition.",
  "final lag": "The lag of all groups at the end of the run.",
  "expired sessions": "How many times a node's session ran out.",
  "ISR shrinks": "How many times a replica was dropped from an ISR.",
  "partition increases": "How many times a topic gained partitions, which sends some keys to another one.",
  "empty brokers": "Brokers that end the run with no replica.",
  "displaced leaders": "Partitions that end the run without their preferred leader.",
  "partitions in use": "Partitions to which a record was written.",
  "smallest partition": "The records written to the partition that got the fewest.",
  "kept on disk": "The size of one replica of each partition, at the end.",
  throttled:
    "The time for which a quota held a client back. For a whole run, it is that of the worst-off client.",
  "compression ratio":
    "How many times smaller compression made the batches, for the producer that gained least.",
  "best median": "The median latency of the producer that waited least.",
  seed: "The number that fixes every random choice. The same scenario and seed give the same run.",
} satisfies Record<string, string>;

export type TermName = keyof typeof glossary;
