package io.windlass.testkit.controlplane;

import io.windlass.client.Client;
import io.windlass.client.RefusedException;
import io.windlass.json.Json;
import io.windlass.json.JsonObject;
import io.windlass.json.Yaml;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.ResourceType;

/**
 * Asks the admission plugin that guards owner references whether it knows a kind. It rereads discovery only every 30 s,
 * and it does not look kinds up for an administrator, so the question comes from an account with few rights.
 */
final class OwnerAdmission {
    private static final String RIGHTS = """
            apiVersion: rbac.authorization.k8s.io/v1
            kind: Role
            metadata: {name: asker}
            rules:
            - {apiGroups: [""], resources: [configmaps], verbs: [create]}
            - {apiGroups: [%s], resources: [%s], verbs: [update]}
            ---
            apiVersion: rbac.authorization.k8s.io/v1
            kind: RoleBinding
            metadata: {name: asker}
            roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: asker}
            subjects: [{kind: ServiceAccount, name: asker}]
            """;
    private static final String CHILD = """
            metadata:
              namespace: %s
              name: child
              ownerReferences: [{apiVersion: %s, kind: %s, name: owner, uid: none, blockOwnerDeletion: true}]
            """;

    private OwnerAdmission() {}

    static void awaitKnown(ControlPlane plane, Kind<?> owner) {
        ResourceType type = owner.resource();
        String namespace = plane.newNamespace();
        plane.apply(
                namespace,
                Yaml.objects(RIGHTS.formatted(Json.of(type.group()), Json.of(type.plural() + "/finalizers"))));
        JsonObject child = Yaml.objects(CHILD.formatted(namespace, Json.of(type.apiVersion()), Json.of(type.kind())))
                .get(0);
        try (Client asker =
                plane.serviceAccount(namespace, "asker").connection().client()) {
            Polling.until("the API server to take " + owner + " as an owner", () -> isAdmitted(asker, child));
        }
    }

    private static boolean isAdmitted(Client asker, JsonObject child) {
        try {
            asker.dryRun().create(Kinds.CONFIG_MAP.raw(), child);
            return true;
        } catch (RefusedException e) {
            if (e.is(RefusedException.Reason.FORBIDDEN)) {
                return false;
            }
            throw e;
        }
    }
}
