package io.windlass.sandbox.standin;

import static io.windlass.sandbox.standin.RawKinds.KUBEVIRT;
import static io.windlass.sandbox.standin.RawKinds.MIGRATION;
import static io.windlass.sandbox.standin.RawKinds.POD;
import static io.windlass.sandbox.standin.RawKinds.VMI;

import io.windlass.client.Client;
import io.windlass.client.Selection;
import io.windlass.controller.Caches;
import io.windlass.json.JsonObject;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.Selector;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Plays virt-api's webhooks, as far as a controller can tell. It checks no schema.
 *
 * @param ownUser whose writes stand for virt-handler's
 */
record VirtAdmission(Client client, Caches caches, String ownUser) {
    private static final Pattern COMPONENT =
            Pattern.compile("system:serviceaccount:[^:]+:kubevirt-(controller|handler|apiserver)");

    /** Returns the object as it is to be stored. */
    JsonObject admit(String path, Review review) {
        JsonObject object = review.object();
        switch (path) {
            case "/virtualmachineinstances-mutate" -> {
                if (review.isCreation()) {
                    return Defaults.instance(object, evictionStrategy());
                }
                return isComponent(review)
                        ? object
                        : object.with("status", review.oldObject().get("status"));
            }
            case "/virtualmachines-mutate" -> {
                return review.isCreation() ? Defaults.machine(object) : object;
            }
            case "/migration-mutate-create" -> {
                return Defaults.migration(object);
            }
            case "/virtualmachineinstances-validate-update" ->
                Denial.unless(
                        isComponent(review)
                                || object.object("spec")
                                        .equals(review.oldObject().object("spec")),
                        422,
                        "only KubeVirt's components may change an instance's spec");
            case "/migration-validate-create" -> checkMigration(review);
            case "/pod-eviction-validate" -> checkEviction(review);
            default -> {}
        }
        return object;
    }

    private boolean isComponent(Review review) {
        return review.user().equals(ownUser) || COMPONENT.matcher(review.user()).matches();
    }

    private String evictionStrategy() {
        return caches.list(KUBEVIRT).stream()
                .map(installation ->
                        installation.object("spec", "configuration").string("evictionStrategy"))
                .filter(strategy -> !strategy.isEmpty())
                .findFirst()
                .orElse("None");
    }

    private void checkMigration(Review review) {
        ObjectKey key = review.key().sibling(review.object().object("spec").string("vmiName"));
        Instance instance = client.get(VMI, key)
                .map(Instance::new)
                .orElseThrow(() -> new Denial(422, "there is no instance " + key));
        Denial.unless(!instance.isFinal(), 422, key + " has ended");
        Denial.unless(
                !instance.phase().equals("Running") || Trees.holds(instance.status(), "LiveMigratable"),
                422,
                key + " cannot migrate: see its LiveMigratable condition");
        Selection same =
                Selection.in(key.namespace()).labelled(Selector.of(Map.of("kubevirt.io/vmi-name", key.name())));
        Denial.unless(
                client.list(MIGRATION, same).stream()
                        .allMatch(
                                other -> other.object("status").string("phase").matches("Succeeded|Failed")),
                422,
                "another migration of " + key + " has not finished");
    }

    private void checkEviction(Review review) {
        Pod pod = client.get(POD, review.key()).map(Pod::new).orElse(null);
        if (pod == null || !pod.isLauncher() || pod.isFinished()) {
            return;
        }
        ObjectKey key = review.key()
                .sibling(pod.metadata().annotation("kubevirt.io/domain").orElse("-"));
        Instance instance = client.get(VMI, key).map(Instance::new).orElse(null);
        if (instance == null || instance.isFinal() || instance.metadata().isDeleting()) {
            return;
        }
        String strategy = instance.spec().string("evictionStrategy");
        boolean migratable = Trees.holds(instance.status(), "LiveMigratable");
        Denial.unless(migratable || !strategy.equals("LiveMigrate"), 429, key + " must migrate, and cannot");
        if (strategy.equals("External") || (migratable && strategy.startsWith("LiveMigrate"))) {
            if (!review.json().isTrue("dryRun")) {
                client.update(VMI, key, stored -> markedForEvacuation(new Instance(stored), pod.node()));
            }
            throw new Denial(429, "the eviction has asked for the evacuation of " + key);
        }
    }

    private static JsonObject markedForEvacuation(Instance instance, String node) {
        return instance.node().equals(node)
                ? instance.editStatus(status -> status.with("evacuationNodeName", node))
                        .json()
                : instance.json();
    }
}
