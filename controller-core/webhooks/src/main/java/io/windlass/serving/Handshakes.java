package io.windlass.serving;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;

/** Sets up each new HTTPS connection by the policy of that moment. */
public final class Handshakes extends HttpsConfigurator {
    private final Consumer<SSLParameters> policy;

    public Handshakes(SSLContext context, Consumer<SSLParameters> policy) {
        super(OneSlashContext.around(context));
        this.policy = policy;
    }

    @Override
    public void configure(HttpsParameters connection) {
        SSLParameters parameters = getSSLContext().getDefaultSSLParameters();
        policy.accept(parameters);
        connection.setSSLParameters(parameters);
    }
}
