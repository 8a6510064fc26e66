package io.windlass.election;

import static java.util.Objects.requireNonNullElse;

import io.windlass.json.Codec;
import io.windlass.json.Edits;
import io.windlass.json.Json;
import io.windlass.json.JsonObject;
import io.windlass.resource.Kind;
import io.windlass.resource.Metadata;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The kind of object that holds a lock. Contenders must agree on it. */
public enum LockKind {
    /** A Lease, which is what everything current uses. */
    LEASES("coordination.k8s.io/v1", "Lease"),
    /** An annotation on a ConfigMap, for sharing a lock with older programs. */
    CONFIGMAPS("v1", "ConfigMap"),
    /** An annotation on an Endpoints object, for sharing a lock with older programs. */
    ENDPOINTS("v1", "Endpoints");

    private static final String ANNOTATION = "control-plane.alpha.kubernetes.io/leader";

    private final String apiVersion;
    private final String kind;

    private record LeaseSpec(
            @Nullable String holderIdentity,
            int leaseDurationSeconds,
            @Nullable OffsetDateTime acquireTime,
            @Nullable OffsetDateTime renewTime,
            int leaseTransitions) {}

    private record Annotation(
            @Nullable String holderIdentity,
            int leaseDurationSeconds,
            @Nullable Instant acquireTime,
            @Nullable Instant renewTime,
            int leaderTransitions) {}

    LockKind(String apiVersion, String kind) {
        this.apiVersion = apiVersion;
        this.kind = kind;
    }

    /** Returns the kind's plural, which is how Go's {@code --leader-elect-resource-lock} spells it. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    Kind<JsonObject> kind() {
        return Kind.of(apiVersion, kind, toString(), JsonObject.class).withoutStatusSubresource();
    }

    LeaderRecord read(JsonObject object) {
        if (this == LEASES) {
            LeaseSpec spec = Codec.decode(object.object("spec"), LeaseSpec.class);
            return new LeaderRecord(
                    requireNonNullElse(spec.holderIdentity(), ""),
                    Duration.ofSeconds(spec.leaseDurationSeconds()),
                    instant(spec.acquireTime()),
                    instant(spec.renewTime()),
                    spec.leaseTransitions());
        }
        String text = Metadata.of(object)
                .annotation(ANNOTATION)
                .filter(value -> !value.isBlank())
                .orElse("{}");
        Annotation stored = Codec.decode(Json.parse(text), Annotation.class);
        return new LeaderRecord(
                requireNonNullElse(stored.holderIdentity(), ""),
                Duration.ofSeconds(stored.leaseDurationSeconds()),
                requireNonNullElse(stored.acquireTime(), Instant.EPOCH),
                requireNonNullElse(stored.renewTime(), Instant.EPOCH),
                stored.leaderTransitions());
    }

    JsonObject write(JsonObject object, LeaderRecord record) {
        int seconds = Math.toIntExact(record.leaseDuration().toSeconds());
        if (this == LEASES) {
            LeaseSpec spec = new LeaseSpec(
                    record.holder(),
                    seconds,
                    record.acquiredAt().atOffset(ZoneOffset.UTC),
                    record.renewedAt().atOffset(ZoneOffset.UTC),
                    record.transitions());
            return object.edit("spec", stored -> Edits.carryOver(stored, JsonObject.EMPTY, Codec.encodeObject(spec)));
        }
        Annotation annotation =
                new Annotation(record.holder(), seconds, record.acquiredAt(), record.renewedAt(), record.transitions());
        return object.with(
                "metadata",
                Metadata.of(object)
                        .withAnnotation(ANNOTATION, Codec.encode(annotation).toString())
                        .json());
    }

    private static Instant instant(@Nullable OffsetDateTime time) {
        return time == null ? Instant.EPOCH : time.toInstant();
    }
}
