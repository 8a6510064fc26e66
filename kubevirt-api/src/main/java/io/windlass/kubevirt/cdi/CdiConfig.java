package io.windlass.kubevirt.cdi;

import com.google.gson.annotations.SerializedName;
import io.windlass.json.JsonObject;
import io.windlass.resource.Kind;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** CDI's settings. The status holds those in effect. There is one, named {@code config}. */
public record CdiConfig(
        Metadata metadata, Spec spec, @Nullable Status status) {
    public static final Kind<CdiConfig> KIND = Kind.of(
                    "cdi.kubevirt.io/v1beta1", "CDIConfig", "cdiconfigs", CdiConfig.class)
            .clusterScoped()
            .withoutStatusSubresource();

    public static final ObjectKey KEY = ObjectKey.named("config");

    /** The share of a filesystem that is kept free of the disk image, unless another is set. */
    public static final String STANDARD_OVERHEAD = "0.06";

    /** Returns the overhead in effect for Filesystem volumes of a storage class, as a decimal fraction. */
    public String filesystemOverhead(String storageClass) {
        Overhead overhead = status == null ? null : status.filesystemOverhead();
        if (overhead == null) {
            return STANDARD_OVERHEAD;
        }
        return overhead.storageClass()
                .getOrDefault(storageClass, Objects.requireNonNullElse(overhead.global(), STANDARD_OVERHEAD));
    }

    /** What the administrator asks for. */
    public record Spec(
            @Nullable String uploadProxyURLOverride,
            @Nullable ImportProxy importProxy,
            @Nullable String scratchSpaceStorageClass,
            @Nullable JsonObject podResourceRequirements,
            List<String> featureGates,
            @Nullable Overhead filesystemOverhead,
            @Nullable Boolean preallocation,
            List<String> insecureRegistries,
            List<JsonObject> imagePullSecrets,
            @Nullable JsonObject tlsSecurityProfile,
            @Nullable String webhookPvcRendering) {}

    /** The settings in effect. */
    public record Status(
            @Nullable String uploadProxyURL,
            @Nullable String uploadProxyCA,
            @Nullable ImportProxy importProxy,
            @Nullable String scratchSpaceStorageClass,
            @Nullable JsonObject defaultPodResourceRequirements,
            @Nullable Overhead filesystemOverhead,
            @Nullable Boolean preallocation,
            List<JsonObject> imagePullSecrets) {}

    /** Filesystem overheads, as decimal fractions: one for all classes, and exceptions by class. */
    public record Overhead(@Nullable String global, Map<String, String> storageClass) {}

    /** The proxies of importers. {@code trustedCAProxy} names a ConfigMap in CDI's namespace. */
    public record ImportProxy(
            @SerializedName("HTTPProxy") @Nullable String httpProxy,
            @SerializedName("HTTPSProxy") @Nullable String httpsProxy,
            @Nullable String noProxy,
            @Nullable String trustedCAProxy) {}
}
