import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.*;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.*;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.utils.Exit;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;

/** Runs Kafka's tools, or its brokers, inside one JVM. Requests and replies are lines of JSON. */
public class Tools {
  static final ObjectMapper JSON = new ObjectMapper();
  static final Map<String, KafkaRaftServer> brokers = new ConcurrentHashMap<>();
  static final List<Runnable> hooks = new CopyOnWriteArrayList<>();
  static final ByteArrayOutputStream out = new ByteArrayOutputStream(), err = new ByteArrayOutputStream();
  static volatile CompletableFuture<Integer> status;

  public static void main(String[] args) throws Exception {
    PrintStream replies = System.out;
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    if (args[0].equals("tools")) captureTools();
    for (String line; (line = requests.readLine()) != null; ) {
      JsonNode request = JSON.readTree(line);
      Map<String, Object> reply = new LinkedHashMap<>();
      reply.put("id", request.get("id").asInt());
      reply.put("result", answer(request));
      replies.println(JSON.writeValueAsString(reply));
    }
  }

  static void captureTools() {
    System.setOut(new PrintStream(out, true, StandardCharsets.UTF_8));
    System.setErr(new PrintStream(err, true, StandardCharsets.UTF_8));
    Exit.setShutdownHookAdder((name, hook) -> hooks.add(hook));
    // A tool's exit must not return, and the tools would catch an exception, so its thread waits for ever.
    Exit.setExitProcedure((code, message) -> {
      status.complete(code);
      new Semaphore(0).acquireUninterruptibly();
    });
  }

  static Object answer(JsonNode request) throws Exception {
    List<String> words = new ArrayList<>();
    request.path("words").forEach(word -> words.add(word.asText()));
    switch (request.get("do").asText()) {
      case "start-brokers" -> {
        List<CompletableFuture<Void>> starts = new ArrayList<>();
        for (String file : words) {
          KafkaRaftServer broker = new KafkaRaftServer(KafkaConfig.fromProps(Utils.loadProps(file)), Time.SYSTEM);
          brokers.put(file, broker);
          starts.add(CompletableFuture.runAsync(broker::startup, task -> new Thread(task).start()));
        }
        starts.forEach(CompletableFuture::join);
      }
      case "stop-brokers" -> words.forEach(file -> brokers.remove(file).shutdown());
      case "launch" -> launch(request.get("main").asText(), words, request.get("input").asText());
      case "interrupt" -> status.complete(143);
      case "finish" -> {
        int code = status.get(90, TimeUnit.SECONDS);
        hooks.forEach(Runnable::run);
        return Map.of("status", code, "out", out.toString(StandardCharsets.UTF_8), "err", err.toString(StandardCharsets.UTF_8));
      }
      default -> throw new IllegalArgumentException(request.toString());
    }
    return true;
  }

  static void launch(String main, List<String> words, String input) {
    out.reset();
    err.reset();
    hooks.clear();
    System.setIn(new ByteArrayInputStream(input.getBytes(StandardCharsets.UTF_8)));
    CompletableFuture<Integer> own = status = new CompletableFuture<>();
    new Thread(() -> {
      try {
        Class.forName(main).getMethod("main", String[].class).invoke(null, (Object) words.toArray(String[]::new));
        own.complete(0);
      } catch (InvocationTargetException thrown) {
        System.err.print("Exception in thread \"main\" ");
        thrown.getCause().printStackTrace();
        own.complete(1);
      } catch (ReflectiveOperationException missing) {
        own.completeExceptionally(missing);
      }
    }).start();
  }
}
