package io.windlass.operator.lifecycle;

import io.windlass.json.Edits;
import io.windlass.json.Json;
import io.windlass.json.JsonObject;
import io.windlass.operator.inventory.Component;
import io.windlass.resource.Metadata;
import org.jspecify.annotations.Nullable;

/** A component's Deployment or DaemonSet as it is stored. Its counts are trusted only for the generation that they name. */
record Workload(Component component, JsonObject stored) {
    private static final Json ONE_NODE = Json.of(1);
    private static final Json MANY_NODES = Json.of("10%");

    /** Returns whether no pod of an older template is left, and the component serves. */
    boolean isRolledOut() {
        return hasFreshStatus()
                && updated() >= scheduled()
                && isServing()
                && !Metadata.of(stored).isDeleting();
    }

    /** More handlers than desired are ready when a node has been tainted since its pod started. */
    boolean isServing() {
        return component == Component.HANDLER
                ? scheduled() > 0 && ready() >= scheduled()
                : ready() > 0 || stored.object("spec").number("replicas", 1) == 0;
    }

    String counts() {
        return hasFreshStatus()
                ? "has " + scheduled() + " pods, of which " + updated() + " are current and " + ready() + " ready"
                : "has not yet reported on its latest change";
    }

    /**
     * Returns the wanted workload with the pace of its rollout. A new handler goes to one node first, and to a tenth of
     * them at a time once it has become ready there. A strategy that the user has patched in stays.
     */
    JsonObject pace(JsonObject wanted) {
        boolean isSameTemplate = Edits.covers(stored.object("spec", "template"), wanted.object("spec", "template"));
        if (!ONE_NODE.equals(limit(wanted)) || !isSameTemplate) {
            return wanted;
        }
        boolean isWide = MANY_NODES.equals(limit(stored));
        // If more pods are current than are unready, a current one is ready.
        boolean isProven = updated() > scheduled() - Math.min(ready(), scheduled());
        boolean widens = hasFreshStatus() ? updated() > 0 && updated() < scheduled() && (isProven || isWide) : isWide;
        return widens
                ? wanted.edit(
                        "spec",
                        spec -> spec.edit(
                                "updateStrategy",
                                strategy -> strategy.edit(
                                        "rollingUpdate", rolling -> rolling.with("maxUnavailable", MANY_NODES))))
                : wanted;
    }

    private static @Nullable Json limit(JsonObject workload) {
        return workload.object("spec", "updateStrategy", "rollingUpdate").get("maxUnavailable");
    }

    private boolean hasFreshStatus() {
        return stored.object("status").number("observedGeneration", 0)
                >= Metadata.of(stored).generation();
    }

    private long scheduled() {
        return count("desiredNumberScheduled", "replicas");
    }

    private long updated() {
        return count("updatedNumberScheduled", "updatedReplicas");
    }

    private long ready() {
        return count("numberReady", "readyReplicas");
    }

    private long count(String ofDaemonSet, String ofDeployment) {
        return stored.object("status").number(component == Component.HANDLER ? ofDaemonSet : ofDeployment, 0);
    }
}
