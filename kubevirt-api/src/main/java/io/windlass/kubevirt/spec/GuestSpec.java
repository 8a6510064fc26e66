package io.windlass.kubevirt.spec;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNullElse;

import com.google.gson.annotations.SerializedName;
import io.windlass.json.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An instance's {@code spec}. Parts that are copied to the pod unread stay trees. */
public record GuestSpec(
        Domain domain,
        List<Volume> volumes,
        List<Network> networks,
        List<AccessCredential> accessCredentials,
        String architecture,
        @Nullable String hostname,
        @Nullable String subdomain,
        @Nullable String dnsPolicy,
        @Nullable JsonObject dnsConfig,
        Map<String, String> nodeSelector,
        @Nullable JsonObject affinity,
        List<JsonObject> tolerations,
        List<JsonObject> topologySpreadConstraints,
        List<JsonObject> resourceClaims,
        @Nullable String priorityClassName,
        @Nullable String schedulerName,
        @Nullable String serviceAccountName,
        @Nullable Long terminationGracePeriodSeconds,
        @Nullable Probe livenessProbe,
        @Nullable Probe readinessProbe) {
    public GuestSpec {
        domain = Parts.orEmpty(domain, Domain.class);
        architecture = nullToEmpty(architecture);
    }

    /** Returns the volume of this name. */
    public Optional<Volume> volume(String name) {
        return volumes.stream().filter(volume -> volume.name().equals(name)).findFirst();
    }

    /** Returns the network of this name. */
    public Optional<Network> network(String name) {
        return networks.stream().filter(network -> network.name().equals(name)).findFirst();
    }

    /** A network that an interface of the same name connects to. */
    public record Network(
            String name, @Nullable Multus multus, @Nullable ClaimRequest resourceClaim) {
        public Network {
            Parts.require(name, "name");
        }

        /** Returns whether Multus attaches it beside the pod's own network. */
        public boolean isSecondary() {
            return multus != null && !multus.isDefault();
        }
    }

    /** A network attachment definition, named as {@code name} or {@code namespace/name}. */
    public record Multus(
            String networkName, @SerializedName("default") boolean isDefault) {
        public Multus {
            Parts.require(networkName, "networkName");
        }
    }

    /** One request of one of the spec's {@code resourceClaims}. */
    public record ClaimRequest(
            @Nullable String claimName, @Nullable String requestName) {}

    /** A key or password that is given to the guest. */
    public record AccessCredential(
            @Nullable JsonObject sshPublicKey, @Nullable JsonObject userPassword) {
        /** Returns the Secret that holds it, or the empty string. */
        public String secretName() {
            JsonObject credential =
                    sshPublicKey != null ? sshPublicKey : requireNonNullElse(userPassword, JsonObject.EMPTY);
            return credential.object("source", "secret").string("secretName");
        }
    }

    /** A check of the guest. Zero stands for the default. */
    public record Probe(
            @Nullable Exec exec,
            @Nullable JsonObject guestAgentPing,
            @Nullable JsonObject httpGet,
            @Nullable JsonObject tcpSocket,
            int initialDelaySeconds,
            int timeoutSeconds,
            int periodSeconds,
            int successThreshold,
            int failureThreshold) {}

    /** A command that the guest agent runs. */
    public record Exec(List<String> command) {}
}
