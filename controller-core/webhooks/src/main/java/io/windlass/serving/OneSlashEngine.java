package io.windlass.serving;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * Reads a connection that begins with {@code GET //healthz} as if it began with {@code GET /healthz}.
 *
 * <p>Go's servers take both, and KubeVirt's tests send the first. The JDK's server reads {@code //healthz} as a host
 * with no path, and answers 404 before it calls any filter or handler. The TLS engine is its only earlier hook.
 */
final class OneSlashEngine extends SSLEngine {
    private static final ByteBuffer DOUBLED = ByteBuffer.wrap("GET //".getBytes(US_ASCII));

    private final SSLEngine engine;
    private boolean hasRead;

    OneSlashEngine(SSLEngine engine) {
        this.engine = engine;
    }

    @Override
    public SSLEngineResult unwrap(ByteBuffer source, ByteBuffer[] targets, int offset, int length) throws SSLException {
        ByteBuffer text = targets[offset];
        int start = text.position();
        SSLEngineResult result = engine.unwrap(source, targets, offset, length);
        int read = text.position() - start;
        boolean isFirst = !hasRead;
        hasRead |= read > 0;
        int prefix = DOUBLED.limit();
        if (!isFirst || read < prefix || !text.slice(start, prefix).equals(DOUBLED)) {
            return result;
        }
        byte[] rest = new byte[read - prefix];
        text.get(start + prefix, rest).position(start + prefix - 1).put(rest);
        return new SSLEngineResult(
                result.getStatus(), result.getHandshakeStatus(), result.bytesConsumed(), result.bytesProduced() - 1);
    }

    @Override
    public SSLEngineResult wrap(ByteBuffer[] sources, int offset, int length, ByteBuffer target) throws SSLException {
        return engine.wrap(sources, offset, length, target);
    }

    @Override
    public @Nullable Runnable getDelegatedTask() {
        return engine.getDelegatedTask();
    }

    @Override
    public void closeInbound() throws SSLException {
        engine.closeInbound();
    }

    @Override
    public boolean isInboundDone() {
        return engine.isInboundDone();
    }

    @Override
    public void closeOutbound() {
        engine.closeOutbound();
    }

    @Override
    public boolean isOutboundDone() {
        return engine.isOutboundDone();
    }

    @Override
    public String[] getSupportedCipherSuites() {
        return engine.getSupportedCipherSuites();
    }

    @Override
    public String[] getEnabledCipherSuites() {
        return engine.getEnabledCipherSuites();
    }

    @Override
    public void setEnabledCipherSuites(String[] suites) {
        engine.setEnabledCipherSuites(suites);
    }

    @Override
    public String[] getSupportedProtocols() {
        return engine.getSupportedProtocols();
    }

    @Override
    public String[] getEnabledProtocols() {
        return engine.getEnabledProtocols();
    }

    @Override
    public void setEnabledProtocols(String[] protocols) {
        engine.setEnabledProtocols(protocols);
    }

    @Override
    public SSLParameters getSSLParameters() {
        return engine.getSSLParameters();
    }

    @Override
    public void setSSLParameters(SSLParameters parameters) {
        engine.setSSLParameters(parameters);
    }

    @Override
    public SSLSession getSession() {
        return engine.getSession();
    }

    @Override
    public void beginHandshake() throws SSLException {
        engine.beginHandshake();
    }

    @Override
    public SSLEngineResult.HandshakeStatus getHandshakeStatus() {
        return engine.getHandshakeStatus();
    }

    @Override
    public boolean getUseClientMode() {
        return engine.getUseClientMode();
    }

    @Override
    public void setUseClientMode(boolean value) {
        engine.setUseClientMode(value);
    }

    @Override
    public boolean getNeedClientAuth() {
        return engine.getNeedClientAuth();
    }

    @Override
    public void setNeedClientAuth(boolean value) {
        engine.setNeedClientAuth(value);
    }

    @Override
    public boolean getWantClientAuth() {
        return engine.getWantClientAuth();
    }

    @Override
    public void setWantClientAuth(boolean value) {
        engine.setWantClientAuth(value);
    }

    @Override
    public boolean getEnableSessionCreation() {
        return engine.getEnableSessionCreation();
    }

    @Override
    public void setEnableSessionCreation(boolean value) {
        engine.setEnableSessionCreation(value);
    }
}
