package dev.winnow.stores;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;

/** Stands between S3A and a server on loopback: counts requests, delays them, or misbehaves. */
public final class S3Proxy implements AutoCloseable {
  private static final Pattern LENGTH = Pattern.compile("(?im)^Content-Length: *(\\d+)");
  private static final int END_OF_HEAD = 0x0d0a0d0a;
  private static final int BUFFER_BYTES = 64 << 10;
  private static final String REFUSAL = "HTTP/1.1 412";
  private static final String SUCCESS =
      "HTTP/1.1 200 OK\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";

  private final int serverPort;
  private final ServerSocket listener;
  private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
  private final AtomicInteger lastRound = new AtomicInteger();
  private volatile long lastArrival;
  private volatile Duration delay = Duration.ZERO;
  private volatile boolean gathers;
  private volatile boolean ignoresConditions;
  private volatile Consumer<Request> watcher = request -> {};

  public S3Proxy(int serverPort) throws IOException {
    this.serverPort = serverPort;
    this.listener = new ServerSocket(0, 1024, InetAddress.getByName(S3Server.HOST));
    inBackground(
        listener,
        () -> {
          while (true) {
            Socket client = listener.accept();
            inBackground(client, () -> serve(client));
          }
        });
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** Adds this to each request. */
  public void delay(Duration added) {
    delay = added;
    gathers = false;
  }

  /** Holds requests until none has come for this long, so that a slow machine adds no rounds. */
  public void gather(Duration quiet) {
    delay = quiet;
    gathers = true;
  }

  /** From now on every conditional PUT seems to succeed, as on a server that has no conditions. */
  public void ignoreConditions() {
    ignoresConditions = true;
  }

  /** It is told of each request, which waits for it. */
  public void watch(Consumer<Request> other) {
    watcher = other;
  }

  /** The requests that some work makes. */
  public List<Request> record(Runnable work) {
    requests.clear();
    lastRound.set(0);
    work.run();
    return List.copyOf(requests);
  }

  /** Bytes pass unchanged, since the client has signed them. */
  private void serve(Socket client) throws IOException, InterruptedException {
    try (Socket server = new Socket(S3Server.HOST, serverPort)) {
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
      AtomicReference<AtomicLong> answered = new AtomicReference<>(new AtomicLong());
      inBackground(
          client, () -> answer(server.getInputStream(), client.getOutputStream(), answered));
      InputStream input = new BufferedInputStream(client.getInputStream());
      while (true) {
        String head = readHead(input);
        String[] words = head.split(" ", 3);
        Request request = new Request(words[0], words[1], lastRound.get() + 1, new AtomicLong());
        answered.set(request.bytes());
        admit(request);
        server.getOutputStream().write(head.getBytes(StandardCharsets.ISO_8859_1));
        Matcher length = LENGTH.matcher(head);
        if (length.find()) {
          IOUtils.copyLarge(input, server.getOutputStream(), 0, Long.parseLong(length.group(1)));
        }
      }
    }
  }

  private void admit(Request request) throws InterruptedException {
    requests.add(request);
    watcher.accept(request);
    long arrival = System.nanoTime();
    lastArrival = arrival;
    for (long left = delay.toNanos();
        left > 0;
        left = (gathers ? lastArrival : arrival) + delay.toNanos() - System.nanoTime()) {
      TimeUnit.NANOSECONDS.sleep(left);
    }
    lastRound.accumulateAndGet(request.round(), Math::max);
  }

  private void answer(InputStream server, OutputStream client, AtomicReference<AtomicLong> answered)
      throws IOException {
    byte[] buffer = new byte[BUFFER_BYTES];
    for (int count = server.read(buffer); count >= 0; count = server.read(buffer)) {
      Objects.requireNonNull(answered.get()).addAndGet(count);
      if (ignoresConditions
          && new String(buffer, 0, count, StandardCharsets.ISO_8859_1).startsWith(REFUSAL)) {
        client.write(SUCCESS.getBytes(StandardCharsets.ISO_8859_1));
        return;
      }
      client.write(buffer, 0, count);
    }
  }

  private static String readHead(InputStream input) throws IOException {
    StringBuilder head = new StringBuilder();
    for (int lastFour = 0; lastFour != END_OF_HEAD; ) {
      int next = input.read();
      if (next < 0) {
        throw new EOFException();
      }
      head.append((char) next);
      lastFour = lastFour << Byte.SIZE | next;
    }
    return head.toString();
  }

  private interface Traffic {
    void run() throws IOException, InterruptedException;
  }

  private static void inBackground(Closeable socket, Traffic traffic) {
    Thread thread =
        new Thread(
            () -> {
              try (socket) {
                traffic.run();
              } catch (IOException | InterruptedException e) {
                // One side has hung up, and closing tells the other.
              }
            },
            "s3-proxy");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
