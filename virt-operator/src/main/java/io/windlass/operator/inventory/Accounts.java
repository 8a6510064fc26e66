package io.windlass.operator.inventory;

import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Service accounts, roles and bindings. virt-api knows the other components by these accounts' names. */
final class Accounts {
    private static final String RBAC = "rbac.authorization.k8s.io";
    private static final JsonObject AUTHENTICATED =
            JsonObject.EMPTY.with("apiGroup", RBAC).with("kind", "Group").with("name", "system:authenticated");

    private Accounts() {}

    static List<JsonObject> of(Settings settings) {
        String namespace = settings.namespace();
        Rights controller = settings.isOn("ExternalNetResourceInjection", true)
                ? ComponentRights.CONTROLLER
                : ComponentRights.CONTROLLER.and(ComponentRights.NETWORKS);
        List<JsonObject> objects = new ArrayList<>();
        objects.addAll(account(namespace, "kubevirt-apiserver", ComponentRights.API, ComponentRights.CONFIG_MAPS));
        objects.addAll(account(namespace, "kubevirt-handler", ComponentRights.HANDLER, ComponentRights.CONFIG_MAPS));
        objects.addAll(account(namespace, "kubevirt-controller", controller, ComponentRights.CONTROLLER_AT_HOME));
        objects.add(binding(
                "Cluster",
                "kubevirt-apiserver-auth-delegator",
                "system:auth-delegator",
                subject(namespace, "kubevirt-apiserver")));
        objects.add(aggregated("admin", UserRights.ADMIN, settings));
        objects.add(aggregated("edit", UserRights.EDIT, settings));
        objects.add(aggregated("view", UserRights.VIEW, settings));
        objects.add(role("Cluster", "kubevirt.io:migrate", UserRights.MIGRATE));
        objects.addAll(grant("Cluster", "kubevirt.io:default", UserRights.EVERYONE, AUTHENTICATED));
        objects.addAll(grant("Cluster", "instancetype.kubevirt.io:view", UserRights.INSTANCE_TYPES, AUTHENTICATED));
        return objects;
    }

    static List<JsonObject> prometheus(ObjectKey account) {
        return grant(
                "", "kubevirt-monitoring", ComponentRights.PROMETHEUS, subject(account.namespace(), account.name()));
    }

    /** Returns a service account with its rights in the whole cluster and in its own namespace. */
    static List<JsonObject> account(String namespace, String name, Rights everywhere, Rights atHome) {
        JsonObject subject = subject(namespace, name);
        return Stream.of(
                        List.of(named("ServiceAccount", name)),
                        grant("Cluster", name, everywhere, subject),
                        grant("", name, atHome, subject))
                .flatMap(List::stream)
                .toList();
    }

    private static JsonObject aggregated(String into, Rights rights, Settings settings) {
        JsonObject role = role("Cluster", "kubevirt.io:" + into, rights);
        String label = RBAC + "/aggregate-to-" + into;
        return role.with(
                "metadata",
                Metadata.of(role)
                        .withLabel(label, Boolean.toString(settings.aggregatesRoles()))
                        .json());
    }

    /** The scope is {@code Cluster}, or empty for a namespace. */
    private static List<JsonObject> grant(String scope, String name, Rights rights, JsonObject subject) {
        return List.of(role(scope, name, rights), binding(scope, name, name, subject));
    }

    private static JsonObject role(String scope, String name, Rights rights) {
        return named(scope + "Role", name).with("rules", rights.rules());
    }

    private static JsonObject binding(String scope, String name, String role, JsonObject subject) {
        return named(scope + "RoleBinding", name)
                .edit(
                        "roleRef",
                        reference -> reference
                                .with("apiGroup", RBAC)
                                .with("kind", scope + "Role")
                                .with("name", role))
                .with("subjects", JsonArray.of(subject));
    }

    private static JsonObject subject(String namespace, String name) {
        return JsonObject.EMPTY
                .with("kind", "ServiceAccount")
                .with("namespace", namespace)
                .with("name", name);
    }

    private static JsonObject named(String kind, String name) {
        return Inventory.object(kind, name, "");
    }
}
