package io.windlass.daemon;

import io.windlass.client.ApiException;
import io.windlass.client.Client;
import io.windlass.client.RefusedException.Reason;
import io.windlass.client.Transport;
import io.windlass.client.UnknownOutcomeException;
import io.windlass.connect.Connection;
import io.windlass.connect.ConnectionException;
import io.windlass.stability.Internal;
import java.nio.file.Path;
import java.util.regex.Pattern;
import picocli.CommandLine.Option;

/**
 * The options that find a cluster. Every daemon has them; a command that needs them adds them as a picocli mixin. Once
 * they are parsed, it is safe for any thread.
 */
public final class ClusterOptions implements Validated {
    private static final Pattern NAMESPACE = Pattern.compile("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?");

    @Option(
            names = "--kubeconfig",
            paramLabel = "FILE",
            description = "The kubeconfig. Default: KUBECONFIG, else the pod's service account, else ~/.kube/config.")
    private Path kubeconfig = Path.of("");

    @Option(
            names = "--context",
            paramLabel = "NAME",
            description = "The kubeconfig's context. Default: its current one.")
    private String context = "";

    @Option(
            names = {"--master", "--server"},
            paramLabel = "URL",
            description =
                    "The API server's address, in place of the kubeconfig's. With no kubeconfig, no credentials are sent.")
    private String master = "";

    @Option(
            names = "--own-namespace",
            paramLabel = "NAME",
            description = "The namespace that the daemon is installed in. Default: the pod's, else ${DEFAULT-VALUE}.")
    private String ownNamespace = "default";

    /** Creates the options with their defaults, for picocli to fill in. */
    public ClusterOptions() {}

    /**
     * Returns the cluster that the options describe.
     *
     * @throws ConnectionException if there is none, or its description cannot be used
     */
    public Connection connection() {
        Connection.Finder finder = Connection.finder().context(context);
        if (!kubeconfig.toString().isEmpty()) {
            finder.kubeconfig(kubeconfig);
        }
        if (!master.isEmpty()) {
            finder.master(master);
        }
        return finder.find();
    }

    /** Returns the namespace that the daemon is installed in. */
    public String ownNamespace() {
        return ownNamespace;
    }

    /**
     * Asks for the server's version, to learn early that the address and the credentials are good.
     *
     * @throws DaemonException if what answers is not an API server
     * @throws ApiException if nothing answers, or the credentials are not accepted
     */
    @Internal
    public static void requireApiServer(Transport transport) {
        try {
            if (Client.over(transport).discovery().serverVersion().isEmpty()) {
                throw new DaemonException("the server names no Kubernetes version; check the server's address");
            }
        } catch (ApiException e) {
            if (e.is(Reason.NOT_FOUND)) {
                throw new DaemonException(
                        "the server has no /version, so it is not an API server; check its address", e);
            }
            if (e instanceof UnknownOutcomeException) {
                throw new DaemonException(e.getMessage() + "; check the server's address, and that it is running", e);
            }
            if (!e.is(Reason.FORBIDDEN)) {
                throw e;
            }
        }
    }

    @Override
    public void validate(Mistakes mistakes) {
        requireNamespace(mistakes, "--own-namespace", ownNamespace);
    }

    static void requireNamespace(Mistakes mistakes, String flag, String name) {
        mistakes.require(
                NAMESPACE.matcher(name).matches(),
                flag,
                "\"" + name + "\" cannot be a namespace: use up to 63 lower-case letters, digits and inner hyphens");
    }
}
