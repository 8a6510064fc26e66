package io.windlass.testkit.controlplane;

import io.kubernetes.client.openapi.ApiClient;
import io.windlass.connect.Connection;
import io.windlass.json.Json;
import io.windlass.stability.Experimental;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import okhttp3.OkHttpClient;

/** One identity on a control plane. Immutable. */
public final class Account {
    private static final String KUBECONFIG = """
            apiVersion: v1
            kind: Config
            current-context: local
            clusters: [{name: local, cluster: {server: %s, certificate-authority: %s}}]
            users: [{name: local, user: {token: %s}}]
            contexts: [{name: local, context: {cluster: local, user: local}}]
            """;

    private final String user;
    private final String server;
    private final Path authority;
    private final String token;
    private final Path kubeconfig;

    Account(String user, String server, Path authority, String token, Path kubeconfig) {
        this.user = user;
        this.server = server;
        this.authority = authority;
        this.token = token;
        this.kubeconfig = Folders.writeSecret(
                kubeconfig, KUBECONFIG.formatted(Json.of(server), Json.of(authority.toString()), Json.of(token)));
    }

    /** Returns the name that RBAC and the audit log know it by. */
    public String user() {
        return user;
    }

    /** Returns the API server's URL. */
    public String server() {
        return server;
    }

    /** Returns the PEM file that the API server's certificate is checked against. */
    public Path certificateAuthority() {
        return authority;
    }

    /** Returns its bearer token. */
    public String token() {
        return token;
    }

    /** Returns a kubeconfig for it, which names no namespace. The file goes with the control plane. */
    public Path kubeconfig() {
        return kubeconfig;
    }

    /** Returns a connection that speaks as this account, and ignores the environment's proxies. */
    public Connection connection() {
        return Connection.finder().environment(Map.of()).kubeconfig(kubeconfig).find();
    }

    /** Returns a plain HTTP client that speaks as this account, for paths such as {@code /metrics}. */
    @Experimental
    public OkHttpClient.Builder http() {
        try (InputStream pem = Files.newInputStream(authority)) {
            return new ApiClient()
                    .setSslCaCert(new ByteArrayInputStream(pem.readAllBytes()))
                    .getHttpClient()
                    .newBuilder()
                    .proxy(Proxy.NO_PROXY)
                    .addInterceptor(chain -> chain.proceed(chain.request()
                            .newBuilder()
                            .header("Authorization", "Bearer " + token)
                            .build()));
        } catch (IOException e) {
            throw new ControlPlaneException("cannot read " + authority + ": is the control plane closed?", e);
        }
    }

    @Override
    public String toString() {
        return user;
    }
}
