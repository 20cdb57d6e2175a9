import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Loads the classes that writing, reading and committing need, here and in the brokers, and creates the internal topics. */
final class WarmUp {
  private static final int RECORDS = 60;
  private static final int TRANSACTIONS = 2;

  static void run(Map<String, Object> config, String topic, boolean transactions) throws Exception {
    var consumerConfig = new HashMap<>(config);
    consumerConfig.putAll(Map.of("group.id", topic, "auto.offset.reset", "earliest", "fetch.max.wait.ms", 20));
    try (var producer = new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
        var consumer = new KafkaConsumer<>(consumerConfig, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      var partitions = producer.partitionsFor(topic).stream().map(info -> new TopicPartition(topic, info.partition())).toList();
      for (int i = 0; i < RECORDS; i++) {
        producer.send(new ProducerRecord<>(topic, i % partitions.size(), null, new byte[100])).get();
      }
      consumer.assign(partitions);
      for (int read = 0; read < RECORDS; ) read += ClientApi.poll(consumer, 100).count();
      consumer.commitSync();
      if (transactions) transact(config, partitions, consumer);
    }
  }

  /** The ids differ, so that each broker gets to coordinate. */
  private static void transact(Map<String, Object> config, List<TopicPartition> partitions, KafkaConsumer<?, ?> consumer) {
    for (var own : partitions) {
      var withId = new HashMap<>(config);
      withId.put("transactional.id", own.toString());
      try (var producer = new KafkaProducer<>(withId, new ByteArraySerializer(), new ByteArraySerializer())) {
        producer.initTransactions();
        for (int i = 0; i < TRANSACTIONS; i++) {
          producer.beginTransaction();
          for (var partition : partitions) producer.send(new ProducerRecord<>(partition.topic(), partition.partition(), null, new byte[100]));
          producer.sendOffsetsToTransaction(Map.of(own, new OffsetAndMetadata(i)), consumer.groupMetadata());
          if (i % 2 == 0) producer.commitTransaction();
          else producer.abortTransaction();
        }
      }
    }
  }
}
