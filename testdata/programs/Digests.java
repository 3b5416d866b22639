import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Random;
import java.util.zip.CRC32C;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** The digests, checksums and modular powers whose inner loops a VM is likely to replace, and buffers. */
public class Digests {
    public static void main(String[] args) throws Exception {
        Random random = new Random(1);
        byte[] data = new byte[700];
        random.nextBytes(data);
        for (String name : "MD5 SHA-1 SHA-224 SHA-256 SHA-384 SHA-512 SHA-512/256".split(" ")) {
            MessageDigest whole = MessageDigest.getInstance(name), part = MessageDigest.getInstance(name);
            for (int length = 0; length < 600; length += 37) {
                part.update(data, length % 5, length);
                whole.update(((MessageDigest) part.clone()).digest(data));
                whole.update(part.digest());
            }
            System.out.println(HexFormat.of().formatHex(whole.digest()));
        }

        ByteBuffer direct = ByteBuffer.allocateDirect(data.length).put(data);
        CRC32C crc = new CRC32C();
        for (int length = 0; length < 600; length += 37) {
            crc.update(data, length % 7, length);
            crc.update(direct.limit(length + 3).position(3));
            crc.update(length);
        }
        System.out.println(crc.getValue());

        Cipher gcm = Cipher.getInstance("AES/GCM/NoPadding");
        for (int length = 0; length < 600; length += 67) {
            gcm.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(data, length, 16, "AES"), new GCMParameterSpec(128, data, 1, 12 + length % 9));
            gcm.updateAAD(direct.limit(length / 2 + 3).position(3));
            byte[] sealed = gcm.doFinal(data, length % 5, length);
            System.out.println(HexFormat.of().formatHex(sealed, length, sealed.length));
        }

        long sum = 0;
        direct.clear();
        for (int i = 0; i < 30_000; i++) {
            int at = i * 7 % 680;
            long before = direct.getLong(at);
            direct.put(at + 1, (byte) i).putShort(at + 4, (short) sum);
            sum = sum * 31 + (before ^ direct.getLong(at)) + direct.getInt(at + 2) + direct.getChar(at);
        }
        System.out.println(sum);

        ByteBuffer onHeap = ByteBuffer.wrap(data);
        for (int i = 0; i < 30_000; i++) {
            int at = i * 7 % 680;
            onHeap.putLong(at + 1, sum).putInt(at + 3, i).putChar(at + 6, (char) -i).putShort(at, (short) -i);
            sum = sum * 31 + onHeap.getLong(at) + onHeap.getInt(at + 5) + onHeap.getChar(at + 6) + onHeap.getShort(at);
        }
        System.out.println(sum);

        for (int bits = 2; bits < 1100; bits += 29) {
            BigInteger modulus = new BigInteger(bits, random).setBit(0).setBit(1), ones = BigInteger.ONE.shiftLeft(bits / 32 * 32 + 32).subtract(BigInteger.ONE);
            BigInteger base = new BigInteger(bits + 40, random), power = new BigInteger(70, random);
            System.out.println(base.modPow(power, modulus).hashCode());
            System.out.println(ones.subtract(BigInteger.TWO).modPow(power, ones).hashCode());
        }
    }
}
