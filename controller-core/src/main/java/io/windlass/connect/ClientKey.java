package io.windlass.connect;

import java.io.IOException;
import java.io.StringReader;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;

/**
 * Reads the key of a client certificate, in PKCS#1, SEC1 or PKCS#8.
 *
 * <p>client-java's reader calls an EC key "ECDSA". The JDK's TLS then passes it over in silence, and the server sees an
 * anonymous user.
 */
final class ClientKey {
    private ClientKey() {}

    static PrivateKey read(String pem, X509Certificate certificate) {
        String algorithm = certificate.getPublicKey().getAlgorithm();
        try {
            return KeyFactory.getInstance(algorithm)
                    .generatePrivate(new PKCS8EncodedKeySpec(firstKey(pem).getEncoded()));
        } catch (InvalidKeySpecException e) {
            throw new ConnectionException(
                    "the client certificate is for an " + algorithm
                            + " key, and the client key is none; copy both again",
                    e);
        } catch (IOException | GeneralSecurityException | IllegalArgumentException | IllegalStateException e) {
            throw new ConnectionException("the client key is not an unencrypted PEM key; copy it again", e);
        }
    }

    /** OpenSSL writes a curve's parameters before its key, and some files hold the certificate too. */
    private static PrivateKeyInfo firstKey(String pem) throws IOException {
        try (PEMParser parser = new PEMParser(new StringReader(pem))) {
            for (Object block = parser.readObject(); block != null; block = parser.readObject()) {
                if (block instanceof PEMKeyPair pair) {
                    return pair.getPrivateKeyInfo();
                }
                if (block instanceof PrivateKeyInfo key) {
                    return key;
                }
            }
        }
        throw new IOException("there is no such block");
    }
}
