import java.lang.reflect.InvocationTargetException;
import java.time.Duration;
import java.util.Arrays;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.Metric;

/** The calls that the Java client of 0.10 has in another form, or not at all. The driver is compiled against a later one. */
final class ClientApi {
  private static final boolean IS_OLD = Arrays.stream(Metric.class.getMethods()).noneMatch(method -> method.getName().equals("metricValue"));

  @SuppressWarnings("unchecked")
  static ConsumerRecords<byte[], byte[]> poll(KafkaConsumer<byte[], byte[]> consumer, long timeoutMs) throws ReflectiveOperationException {
    if (!IS_OLD) return consumer.poll(Duration.ofMillis(timeoutMs));
    try {
      return (ConsumerRecords<byte[], byte[]>) KafkaConsumer.class.getMethod("poll", long.class).invoke(consumer, timeoutMs);
    } catch (InvocationTargetException error) {
      if (error.getCause() instanceof RuntimeException cause) throw cause;
      throw error;
    }
  }

  static String generation(KafkaConsumer<?, ?> consumer) {
    return IS_OLD ? "unknown" : String.valueOf(consumer.groupMetadata().generationId());
  }
}
