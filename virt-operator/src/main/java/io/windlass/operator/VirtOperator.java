package io.windlass.operator;

import com.google.common.base.Suppliers;
import io.windlass.controller.Manager;
import io.windlass.daemon.Daemon;
import io.windlass.daemon.Host;
import io.windlass.operator.certificates.X509Pki;
import io.windlass.operator.inventory.Credential;
import io.windlass.operator.inventory.Hooks;
import io.windlass.operator.inventory.ManagedKinds;
import io.windlass.operator.lifecycle.DeletionGuard;
import io.windlass.operator.lifecycle.KubeVirtController;
import io.windlass.operator.lifecycle.Survey;
import io.windlass.resource.ObjectKey;
import java.util.Map;

/** Installs, repairs, upgrades and removes KubeVirt. */
public final class VirtOperator {
    private VirtOperator() {}

    /** Runs the operator, or one of its commands. */
    public static void main(String[] args) {
        System.exit(daemon(System.getenv()).run(args));
    }

    static Daemon daemon(Map<String, String> environment) {
        ImageOptions images = new ImageOptions(environment);
        GuardOptions guard = new GuardOptions(environment);
        return Daemon.named("virt-operator", "Installs, repairs, upgrades and removes KubeVirt.")
                .options("Images", images)
                .options("Admission", guard)
                .flagDefault("--own-namespace", "kubevirt")
                .flagDefault("--port", "8186")
                // KubeVirt's Deployment of its operator mounts these, and probes by HTTPS before they exist.
                .flagDefault("--tls-cert-file", "/etc/virt-operator/certificates/tls.crt")
                .flagDefault("--tls-key-file", "/etc/virt-operator/certificates/tls.key")
                .flagDefaultInPod("--tls-self-signed", "true")
                .flagDefault("--webhook-port", "8444")
                .command(new ManifestsCommand(environment))
                .command(new CleanupCommand())
                .controller("kubevirt", (host, workers) -> declare(host, images, guard));
    }

    private static void declare(Host host, ImageOptions images, GuardOptions guard) {
        Manager manager = host.manager();
        String namespace = host.ownNamespace();
        X509Pki pki = new X509Pki();
        KubeVirtController.declare(
                manager, namespace, Suppliers.memoize(() -> guard.locate(images.site(namespace), host)), pki);
        host.webhook(Hooks.GUARD_PATH, new DeletionGuard(new Survey(manager.client(), namespace)));
        ObjectKey secret = ObjectKey.of(namespace, Credential.OPERATOR.secret());
        host.servingCertificate(
                () -> manager.caches().get(ManagedKinds.SECRET, secret).flatMap(pki::identityIn));
    }
}
