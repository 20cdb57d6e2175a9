import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** The usual poll loop. Asked to close, it finishes the batch in hand first. */
final class ConsumerApplication extends Application implements ConsumerRebalanceListener {
  private static final long POLL_TIMEOUT_US = 200_000;

  private final Map<TopicPartition, Long> positions = new HashMap<>();
  private KafkaConsumer<byte[], byte[]> consumer;
  /** Null unless the group writes to a topic. */
  private PipelineOutput output;
  private long processingTimeUs;
  private boolean polling;

  ConsumerApplication(JsonNode plan) throws IOException {
    super(plan);
  }

  @Override
  protected void work() throws Exception {
    consumer = new KafkaConsumer<>(Driver.config(plan), new ByteArrayDeserializer(), new ByteArrayDeserializer());
    note("started");
    if (plan.hasNonNull("output")) output = new PipelineOutput(this, plan.get("output"), consumer);
    processingTimeUs = plan.get("processingTimeUs").asLong();
    consumer.subscribe(Driver.strings(plan.get("topics")), this);
    while (!closing) {
      for (JsonNode message; (message = inbox.poll()) != null; ) obey(message);
      if (output != null && output.remainingUs() == 0) output.endTransaction(true);
      var records = poll();
      if (!records.isEmpty()) {
        commitAt("before-processing");
        process(records);
        commitAt("after-processing");
      }
      if (plan.get("readsCommitted").asBoolean()) notePositions();
    }
    consumer.close();
    if (output != null) output.sends.producer.close();
  }

  @Override
  protected synchronized void wake() {
    if (polling) consumer.wakeup();
  }

  private synchronized void setPolling(boolean polling) {
    this.polling = polling;
  }

  private ConsumerRecords<byte[], byte[]> poll() throws ReflectiveOperationException {
    setPolling(true);
    try {
      long timeoutUs = output == null ? POLL_TIMEOUT_US : Math.min(POLL_TIMEOUT_US, output.remainingUs());
      return ClientApi.poll(consumer, Math.floorDiv(timeoutUs + 999, 1000));
    } catch (WakeupException closed) {
      return ConsumerRecords.empty();
    } finally {
      setPolling(false);
    }
  }

  private void process(ConsumerRecords<byte[], byte[]> records) throws ReflectiveOperationException {
    // Deadlines add up, so that oversleeping on one record doesn't slow the batch.
    long doneNs = System.nanoTime();
    for (var record : records) {
      doneNs += processingTimeUs * 1000;
      while (System.nanoTime() < doneNs) LockSupport.parkNanos(doneNs - System.nanoTime());
      var value = ByteBuffer.wrap(record.value());
      note("processed " + value.getInt() + " " + value.getInt() + " " + record.topic() + "-" + record.partition() + " " + record.offset());
      if (output != null) output.write(record);
    }
  }

  /** Only its position shows when a consumer has passed over aborted records. */
  private void notePositions() {
    for (var partition : consumer.assignment()) {
      try {
        Long position = consumer.position(partition, Duration.ZERO);
        if (!position.equals(positions.put(partition, position))) note("position " + partition + " " + position);
      } catch (TimeoutException | WakeupException unknown) {
        return;
      }
    }
  }

  private void commitAt(String moment) {
    if (!plan.get("commit").asText().equals(moment)) return;
    if (output != null) output.sends.producer.flush();
    try {
      consumer.commitSync();
    } catch (KafkaException error) {
      note("commit-failed " + error.getClass().getSimpleName());
    }
  }

  private void obey(JsonNode message) {
    if (message.has("processingTimeUs")) {
      processingTimeUs = message.get("processingTimeUs").asLong();
      return;
    }
    JsonNode to = message.get("seek");
    var owned = consumer.assignment();
    if (to.asText().equals("earliest")) consumer.seekToBeginning(owned);
    else if (to.asText().equals("latest")) consumer.seekToEnd(owned);
    else if (to.has("offset")) owned.forEach(partition -> consumer.seek(partition, to.get("offset").asLong()));
    else {
      var times = new HashMap<TopicPartition, Long>();
      owned.forEach(partition -> times.put(partition, to.get("timeUs").asLong() / 1000));
      consumer.offsetsForTimes(times).forEach((partition, found) -> {
        if (found != null) consumer.seek(partition, found.offset());
      });
    }
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    note("assigned " + ClientApi.generation(consumer) + names(partitions));
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
    if (output != null) output.endTransaction(true);
    note("revoked" + names(partitions));
  }

  @Override
  public void onPartitionsLost(Collection<TopicPartition> partitions) {
    if (output != null) output.endTransaction(false);
    note("revoked" + names(partitions));
  }

  private static String names(Collection<TopicPartition> partitions) {
    return partitions.stream().map(partition -> " " + partition).reduce("", String::concat);
  }
}
