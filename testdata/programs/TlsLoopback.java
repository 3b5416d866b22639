import java.io.*;
import java.net.InetAddress;
import java.security.*;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import javax.net.ssl.*;

/** A TLS handshake and one exchange on loopback, with a certificate made on the spot. */
public class TlsLoopback {
    static byte[] der(int tag, byte[]... parts) {
        var body = new ByteArrayOutputStream();
        for (byte[] part : parts) body.writeBytes(part);
        var out = new ByteArrayOutputStream();
        out.write(tag);
        if (body.size() > 127) out.write(0x81);
        out.write(body.size());
        out.writeBytes(body.toByteArray());
        return out.toByteArray();
    }

    static Certificate selfSigned(KeyPair keys) throws GeneralSecurityException {
        byte[] ed25519 = der(0x30, der(6, new byte[] {43, 101, 112}));
        byte[] name = new javax.security.auth.x500.X500Principal("CN=localhost").getEncoded();
        byte[] validity = der(0x30, der(0x17, "200101000000Z".getBytes()), der(0x18, "99991231235959Z".getBytes()));
        byte[] content = der(0x30, der(2, new byte[] {1}), ed25519, name, validity, name, keys.getPublic().getEncoded());
        Signature signer = Signature.getInstance("Ed25519");
        signer.initSign(keys.getPrivate());
        signer.update(content);
        byte[] certificate = der(0x30, content, ed25519, der(3, new byte[1], signer.sign()));
        return CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(certificate));
    }

    public static void main(String[] args) throws Exception {
        KeyPair keys = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        store.setKeyEntry("key", keys.getPrivate(), new char[0], new Certificate[] {selfSigned(keys)});
        var identity = KeyManagerFactory.getInstance("SunX509");
        identity.init(store, new char[0]);
        var trust = TrustManagerFactory.getInstance("SunX509");
        trust.init(store);
        var context = SSLContext.getInstance("TLSv1.3");
        context.init(identity.getKeyManagers(), trust.getTrustManagers(), null);

        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (var server = context.getServerSocketFactory().createServerSocket(0, 1, loopback)) {
            new Thread(() -> {
                try (var peer = server.accept()) {
                    peer.getOutputStream().write(new String(peer.getInputStream().readNBytes(6)).toUpperCase().getBytes());
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }).start();
            try (var client = (SSLSocket) context.getSocketFactory().createSocket(loopback, server.getLocalPort())) {
                client.getOutputStream().write("secret".getBytes());
                System.out.println(new String(client.getInputStream().readNBytes(6)));
                System.out.println(client.getSession().getProtocol() + " " + client.getSession().getPeerPrincipal());
            }
        }
    }
}
