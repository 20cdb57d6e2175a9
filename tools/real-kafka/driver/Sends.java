import com.fasterxml.jackson.databind.JsonNode;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.zip.CRC32;
import org.apache.kafka.clients.producer.BufferExhaustedException;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.clients.producer.internals.FutureRecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** An application's producer. It numbers the records, and notes each send and its answer. */
final class Sends {
  private static final long SHORTEST_BLOCK_US = 5000;

  final KafkaProducer<byte[], byte[]> producer;
  /** Null without a transactional id. */
  final Transactions transactions;
  private final Application application;
  private final int recordSize;
  private final Set<String> knownTopics = new HashSet<>();
  private int count;
  private double memoryWaitNs;
  private double metadataWaitNs;
  private boolean metadataTimedOut;
  private boolean wasBlocked;

  Sends(Application application, JsonNode plan) {
    this.application = application;
    recordSize = plan.get("recordSize").asInt();
    producer = new KafkaProducer<>(Driver.config(plan), new ByteArraySerializer(), new ByteArraySerializer());
    transactions = plan.hasNonNull("transaction") ? new Transactions(application, producer, this::count) : null;
  }

  int count() {
    return count;
  }

  /** The next record's value starts with two integers: which life of which client, and its number. */
  ByteBuffer nextValue() {
    return ByteBuffer.allocate(recordSize).putInt(application.plan.get("life").asInt()).putInt(count);
  }

  void send(ProducerRecord<byte[], byte[]> record, long offeredUs) throws ReflectiveOperationException {
    if (transactions != null) transactions.begin();
    int number = count++;
    long beforeUs = Application.nowUs();
    metadataTimedOut = false;
    Future<RecordMetadata> future = null;
    try {
      future = producer.send(record, (metadata, error) -> answered(number, metadata, error));
    } catch (KafkaException error) {
      if (transactions == null) throw error;
      answered(number, null, error);
    }
    boolean isFirst = !knownTopics.contains(record.topic());
    if (!metadataTimedOut) knownTopics.add(record.topic());
    // Reading the metrics is too slow to do after every send.
    wasBlocked = (isFirst || Application.nowUs() - beforeUs >= SHORTEST_BLOCK_US) && hasWaited(isFirst);
    // The partition of a record that is never answered can be had only from inside its future.
    Object partition = future instanceof FutureRecordMetadata ? field(field(future, "result"), "topicPartition") : "none";
    application.note("sent " + number + " " + partition + " " + offeredUs + keyOf(record));
  }

  /** A hash stands for the key, which may hold spaces. */
  private static String keyOf(ProducerRecord<byte[], byte[]> record) {
    if (record.key() == null) return "";
    var checksum = new CRC32();
    checksum.update(record.key());
    return " " + checksum.getValue();
  }

  /** Whether the last send() waited for memory or for forgotten metadata, or gave up on its first metadata. */
  boolean wasBlocked() {
    return wasBlocked;
  }

  /** As in the model, a topic's first metadata is no block if it comes. The metric leaves out a wait that timed out. */
  private boolean hasWaited(boolean isFirst) {
    double memoryBeforeNs = memoryWaitNs;
    double metadataBeforeNs = metadataWaitNs;
    producer.metrics().forEach((name, metric) -> {
      if (name.name().matches("bufferpool-wait-time(-ns)?-total")) memoryWaitNs = (Double) metric.metricValue();
      if (name.name().equals("metadata-wait-time-ns-total")) metadataWaitNs = (Double) metric.metricValue();
    });
    return metadataTimedOut || memoryWaitNs > memoryBeforeNs || (!isFirst && metadataWaitNs > metadataBeforeNs);
  }

  boolean mustAbort() {
    return transactions != null && transactions.doomed;
  }

  private void answered(int number, RecordMetadata metadata, Exception error) {
    application.note(error == null ? "acked " + number + " " + metadata.offset() : "failed " + number + " " + nameOf(error));
    if (isMetadataTimeout(error)) metadataTimedOut = true;
    if (error != null && transactions != null) transactions.doomed = true;
  }

  /** Kafka has one error for every TimeoutException, so those that arise in the client get the model's names. */
  private static String nameOf(Exception error) {
    String message = String.valueOf(error.getMessage());
    if (error instanceof BufferExhaustedException || message.startsWith("Failed to allocate memory")) return "BUFFER_EXHAUSTED";
    if (error instanceof TimeoutException && message.startsWith("Expiring ")) return "DELIVERY_TIMEOUT";
    if (isMetadataTimeout(error)) return "METADATA_TIMEOUT";
    return Errors.forException(error).name();
  }

  private static boolean isMetadataTimeout(Exception error) {
    return error instanceof TimeoutException && String.valueOf(error.getMessage()).matches(".*(not present in metadata|Failed to update metadata).*");
  }

  private static Object field(Object owner, String name) throws ReflectiveOperationException {
    var field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field.get(owner);
  }
}
