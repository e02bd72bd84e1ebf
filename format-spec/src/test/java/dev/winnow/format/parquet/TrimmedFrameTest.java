package dev.winnow.format.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdInputStream;
import io.airlift.compress.zstd.ZstdDecompressor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TrimmedFrameTest {
  private final Random random = new Random(1);

  @Test
  void twoZstdDecodersAndOursExpandItAlike() throws IOException {
    for (int round = 0; round < 300; round++) {
      int lowBytes = 1 + round % 5;
      int count = round % 7 == 0 ? 130 : 130 + random.nextInt(round % 2 == 0 ? 1000 : 16_000);
      byte[] content = content(round % 3 == 0 ? 0 : random.nextInt(300), count, lowBytes);
      TrimmedFrame frame = TrimmedFrame.plan(content, content.length, count);
      byte[] padded = new byte[frame.length() + Long.BYTES];
      frame.write(content, padded);
      byte[] stored = Arrays.copyOf(padded, frame.length());

      assertThat(frame.lowBytes()).isEqualTo(lowBytes);
      assertThat(Zstd.decompress(stored, content.length)).isEqualTo(content);
      try (InputStream in = new ZstdInputStream(new ByteArrayInputStream(stored))) {
        assertThat(in.readAllBytes()).isEqualTo(content);
      }
      byte[] byJava = new byte[content.length];
      new ZstdDecompressor().decompress(stored, 0, stored.length, byJava, 0, byJava.length);
      assertThat(byJava).isEqualTo(content);
      byte[] byUs = new byte[content.length];
      TrimmedFrame.parse(padded, 0, stored.length, content.length).expand(padded, 0, byUs);
      assertThat(byUs).isEqualTo(content);
    }
  }

  @Test
  void theSpecificationsExampleHasItsBytes() {
    byte[] content = new byte[130 * Long.BYTES];
    for (int i = 0; i < 130; i++) {
      LittleEndian.putLong(content, i * Long.BYTES, 0x700 + i);
    }
    TrimmedFrame frame = TrimmedFrame.plan(content, content.length, 130);
    byte[] stored = new byte[frame.length() + Long.BYTES];
    frame.write(content, stored);

    assertThat(HexFormat.of().formatHex(stored, 0, frame.length()))
        .hasSize(2 * 174)
        .startsWith("28b52ffda010040000" + "4000000007000000000000" + "5400001c000001015401010403")
        .contains("015401010403" + "5504000c0800" + "0203")
        .endsWith("8081" + "80805401000401");
  }

  @Test
  void wideOrFewNumbersAreNotTrimmed() {
    assertThat(TrimmedFrame.plan(content(0, 200, 6), 1600, 200)).isNull();
    assertThat(TrimmedFrame.plan(content(0, 129, 2), 129 * Long.BYTES, 129)).isNull();
  }

  @Test
  void aFrameWithOtherCommandsIsLeftToZstd() {
    byte[] content = content(0, 200, 3);
    TrimmedFrame frame = TrimmedFrame.plan(content, content.length, 200);
    byte[] stored = new byte[frame.length() + Long.BYTES];
    frame.write(content, stored);
    stored[frame.length() - 3] = 1;

    assertThat(TrimmedFrame.parse(stored, 0, frame.length(), content.length)).isNull();
  }

  private byte[] content(int levelBytes, int count, int lowBytes) {
    byte[] content = new byte[levelBytes + count * Long.BYTES];
    random.nextBytes(content);
    long shared = random.nextLong();
    for (int at = levelBytes; at < content.length; at += Long.BYTES) {
      LittleEndian.putLong(content, at, shared ^ (random.nextLong() >>> (64 - 8 * lowBytes)));
    }
    return content;
  }
}
