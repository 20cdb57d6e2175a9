import { NO_LEADER } from "../../protocol/cluster-image.ts";
import type { KafkaClient } from "../kafka-client.ts";
import { TopicLeaders } from "../topic-leaders.ts";

/** A producer that has long been running is connected to all of its leaders, even those to which it seldom sends. */
export class EstablishedConnections {
  /** The topics whose leaders are not known yet. */
  private unconnected: readonly string[];

  constructor(private readonly client: KafkaClient) {
    this.unconnected = client.topics;
  }

  metadataUpdated(): void {
    const { client } = this;
    for (const topic of this.unconnected) {
      for (const broker of TopicLeaders.in(client.image, topic).brokers)
        if (broker !== NO_LEADER) client.channel(broker).connect();
    }
    this.unconnected = this.unconnected.filter((topic) => !client.image.topics.has(topic));
  }
}
