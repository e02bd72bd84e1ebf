package dev.winnow.format.value;

import java.math.BigInteger;
import java.util.Arrays;

/**
 * The unscaled value of a decimal of more than 18 digits: 16 bytes of big-endian two's complement
 * with the top bit inverted, so that byte order is numeric order.
 */
public final class WideDecimal {
  public static final int BYTES = 16;

  private static final byte SIGN = (byte) 0x80;

  private WideDecimal() {}

  public static byte[] encode(BigInteger unscaled) {
    byte[] twosComplement = unscaled.toByteArray();
    byte[] encoded = new byte[BYTES];
    encode(twosComplement, 0, twosComplement.length, encoded, 0);
    return encoded;
  }

  /** Encodes 1 to 16 bytes of big-endian two's complement into 16 bytes of the target. */
  public static void encode(byte[] source, int start, int length, byte[] target, int at) {
    int padding = BYTES - length;
    Arrays.fill(target, at, at + padding, (byte) (source[start] >> 7));
    System.arraycopy(source, start, target, at + padding, length);
    target[at] ^= SIGN;
  }

  public static BigInteger decode(byte[] encoded, int start) {
    byte[] twosComplement = Arrays.copyOfRange(encoded, start, start + BYTES);
    twosComplement[0] ^= SIGN;
    return new BigInteger(twosComplement);
  }
}
