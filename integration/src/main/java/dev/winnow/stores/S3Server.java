package dev.winnow.stores;

import java.io.IOException;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** SeaweedFS in a process of its own, on 127.0.0.1, with one bucket and one made-up key. */
public final class S3Server implements AutoCloseable {
  /** The environment variable that names the program. */
  public static final String PROGRAM = "WEED";

  public static final String BUCKET = "s3a://tables";
  public static final Map<String, String> CREDENTIALS =
      Map.of(
          "fs.s3a.access.key", "MADEUPACCESSKEY7Q", "fs.s3a.secret.key", "made-up-secret-4f1c9b7e");

  static final String HOST = "127.0.0.1";
  private static final Duration START_LIMIT = Duration.ofMinutes(2);

  private final Map<String, Integer> ports = freePorts("master", "volume", "filer", "s3");
  private final Process process;
  private final Path log;

  /** Starts it, with what an earlier one left in the folder, and waits until it serves. */
  public S3Server(Path folder) throws IOException, InterruptedException {
    String program = System.getenv(PROGRAM);
    if (program == null) {
      throw new IllegalStateException(
          "Set "
              + PROGRAM
              + " to the path of SeaweedFS's program weed; docs/testing.md says how to install it");
    }
    Files.createDirectories(folder);
    Files.writeString(
        folder.resolve("identities.json"),
        """
        {"identities": [{"name": "tester", "actions": ["Admin", "Read", "Write", "List"],
          "credentials": [{"accessKey": "%s", "secretKey": "%s"}]}]}"""
            .formatted(CREDENTIALS.get("fs.s3a.access.key"), CREDENTIALS.get("fs.s3a.secret.key")));
    List<String> command =
        new ArrayList<>(List.of(program, "server", "-ip=" + HOST, "-ip.bind=" + HOST));
    command.addAll(
        List.of(
            ("-dir=. -filer -s3 -s3.config=identities.json -s3.port.iceberg=0 -s3.iam=false"
                    + " -filer.localSocket=filer.sock -s3.localSocket=s3.sock -master.telemetry=false -master.peers=none"
                    + " -master.volumeSizeLimitMB=2000 -volume.max=100 -volume.minFreeSpace=100MiB -volume.preStopSeconds=0")
                .split(" ")));
    ports.forEach((option, port) -> command.add("-" + option + "=" + port));
    log = folder.resolve("server.log");
    process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    // A bucket is a folder of the filer, and storing a file shows that a volume is ready.
    await("PUT", "filer.port", "/buckets/tables/.ready", HttpURLConnection.HTTP_CREATED);
    await("GET", "s3.port", "/status", HttpURLConnection.HTTP_OK);
  }

  public int port() {
    return Objects.requireNonNull(ports.get("s3.port"));
  }

  /**
   * S3A's settings for a server on a port, but for the key. With them no default of the AWS SDK
   * applies, and so it never looks for a region or credentials on another host.
   */
  public static Map<String, String> settings(int port) {
    System.setProperty("aws.disableEc2Metadata", "true");
    return Map.of(
        "fs.s3a.endpoint", "http://" + HOST + ":" + port,
        "fs.s3a.endpoint.region", "us-east-1",
        "fs.s3a.cross.region.access.enabled", "false",
        "fs.s3a.path.style.access", "true",
        "fs.s3a.aws.credentials.provider", "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider");
  }

  private void await(String method, String port, String path, int status)
      throws IOException, InterruptedException {
    HttpClient client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://" + HOST + ":" + ports.get(port) + path))
            .method(
                method, HttpRequest.BodyPublishers.ofString(method.equals("PUT") ? "ready" : ""))
            .timeout(START_LIMIT)
            .build();
    long deadline = System.nanoTime() + START_LIMIT.toNanos();
    while (process.isAlive() && System.nanoTime() < deadline) {
      try {
        if (client.send(request, HttpResponse.BodyHandlers.discarding()).statusCode() == status) {
          return;
        }
      } catch (ConnectException notYet) {
        // Its parts start one after another.
      }
      Thread.sleep(100);
    }
    close();
    throw new IllegalStateException("SeaweedFS did not start:\n" + Files.readString(log));
  }

  private static Map<String, Integer> freePorts(String... parts) throws IOException {
    Map<String, Integer> ports = new HashMap<>();
    List<ServerSocket> held = new ArrayList<>();
    for (String part : parts) {
      for (String option : List.of(part + ".port", part + ".port.grpc")) {
        ServerSocket socket = new ServerSocket(0, 1, InetAddress.getByName(HOST));
        held.add(socket);
        ports.put(option, socket.getLocalPort());
      }
    }
    for (ServerSocket socket : held) {
      socket.close();
    }
    return ports;
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().completeOnTimeout(process, 15, TimeUnit.SECONDS).join();
    process.destroyForcibly().onExit().join();
  }
}
