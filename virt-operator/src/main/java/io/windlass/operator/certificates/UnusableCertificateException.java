package io.windlass.operator.certificates;

/** Says that a key or certificate cannot be read, or cannot serve. The message never holds key material. */
public final class UnusableCertificateException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Creates the exception. */
    public UnusableCertificateException(String message) {
        super(message);
    }
}
