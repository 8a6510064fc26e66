package io.windlass.testkit.fake;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableSet;
import io.windlass.json.Json;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import java.util.Base64;

/** What the server does differently for particular kinds. */
final class KindRules {
    static final String CRD_CLEANUP = "customresourcecleanup.apiextensions.k8s.io";

    private static final ImmutableSet<String> WITH_GENERATION = ImmutableSet.of(
            "Pod",
            "Deployment",
            "DaemonSet",
            "ReplicaSet",
            "StatefulSet",
            "Job",
            "CronJob",
            "Ingress",
            "NetworkPolicy",
            "PodDisruptionBudget",
            "PriorityClass",
            "CustomResourceDefinition",
            "MutatingWebhookConfiguration",
            "ValidatingWebhookConfiguration",
            "ValidatingAdmissionPolicy",
            "ValidatingAdmissionPolicyBinding");
    private static final ImmutableSet<String> RETURNED_WHEN_DELETED = ImmutableSet.of(
            "Pod",
            "Service",
            "ServiceAccount",
            "ResourceQuota",
            "PersistentVolume",
            "PersistentVolumeClaim",
            "StorageClass",
            "CSIDriver");
    private static final long USUAL_GRACE_SECONDS = 30;

    private KindRules() {}

    /** Reviews are questions: the server answers them and stores nothing. */
    static boolean isReview(Catalog.Served kind) {
        return !kind.custom() && kind.type().kind().endsWith("Review");
    }

    static boolean hasGeneration(Catalog.Served kind) {
        return kind.custom() || WITH_GENERATION.contains(kind.type().kind());
    }

    static boolean isReturnedWhenDeleted(Catalog.Served kind) {
        return !kind.custom() && RETURNED_WHEN_DELETED.contains(kind.type().kind());
    }

    static boolean raisesGeneration(Catalog.Served kind, JsonObject before, JsonObject after) {
        boolean annotationsCount = kind.is(Kinds.DEPLOYMENT)
                && !Metadata.of(before).annotations().equals(Metadata.of(after).annotations());
        return hasGeneration(kind) && (annotationsCount || !intent(kind, before).equals(intent(kind, after)));
    }

    private static JsonObject intent(Catalog.Served kind, JsonObject object) {
        JsonObject rest = object.without("metadata");
        return kind.type().statusSubresource() ? rest.without("status") : rest;
    }

    /** Gives a new object the status that it starts with. Only a node may bring its own. */
    static JsonObject withFirstStatus(Catalog.Served kind, JsonObject object) {
        if (!kind.type().statusSubresource() || kind.is(Kinds.NODE)) {
            return object;
        }
        String phase =
                switch (kind.name()) {
                    case "pods", "persistentvolumes", "persistentvolumeclaims" -> "Pending";
                    case "namespaces" -> "Active";
                    default -> "";
                };
        return object.with("status", phase.isEmpty() ? null : JsonObject.EMPTY.with("phase", phase));
    }

    /** Drops what is empty in metadata, and moves a secret's {@code stringData} into its data. */
    static JsonObject normalized(Catalog.Served kind, JsonObject object) {
        JsonObject metadata = object.object("metadata");
        for (String field : metadata.keys()) {
            Json value = metadata.get(field);
            if (JsonArray.EMPTY.equals(value) || JsonObject.EMPTY.equals(value) || Json.Literal.NULL.equals(value)) {
                metadata = metadata.without(field);
            }
        }
        JsonObject result = object.with("metadata", metadata.without("managedFields"))
                .with("apiVersion", kind.type().apiVersion())
                .with("kind", kind.type().kind());
        if (!kind.is(Kinds.SECRET)) {
            return result;
        }
        JsonObject texts = object.object("stringData");
        for (String key : texts.keys()) {
            String encoded =
                    Base64.getEncoder().encodeToString(texts.string(key).getBytes(UTF_8));
            result = result.edit("data", data -> data.with(key, encoded));
        }
        return result.without("stringData");
    }

    /** Returns how long a deleted object stays. Only a pod that a kubelet may be running has a grace period. */
    static long graceSeconds(Catalog.Served kind, JsonObject object, JsonObject options) {
        String phase = object.object("status").string("phase");
        JsonObject spec = object.object("spec");
        if (!kind.is(Kinds.POD)
                || spec.string("nodeName").isEmpty()
                || phase.equals("Succeeded")
                || phase.equals("Failed")) {
            return 0;
        }
        long asked =
                options.number("gracePeriodSeconds", spec.number("terminationGracePeriodSeconds", USUAL_GRACE_SECONDS));
        return asked < 0 ? 1 : asked;
    }

    /** Returns whether nothing holds a deleted object any more. */
    static boolean isReleased(JsonObject object) {
        Metadata metadata = Metadata.of(object);
        boolean heldNamespace = object.string("kind").equals("Namespace")
                && !object.object("spec").array("finalizers").isEmpty();
        return metadata.isDeleting()
                && metadata.finalizers().isEmpty()
                && metadata.json().number("deletionGracePeriodSeconds", 0) == 0
                && !heldNamespace;
    }
}
