package io.windlass.virt;

import io.windlass.kubevirt.cdi.CdiCrds;
import io.windlass.kubevirt.crd.KubeVirtCrds;
import io.windlass.testkit.controlplane.Account;
import io.windlass.testkit.controlplane.ControlPlaneExtension;
import org.junit.jupiter.api.extension.RegisterExtension;

/** With this project's definitions. */
class WorkloadsIT extends WorkloadsOnARealServer {
    @RegisterExtension
    static final ControlPlaneExtension CLUSTER =
            ControlPlaneExtension.shared().withCrds(KubeVirtCrds.all()).withCrds(CdiCrds.all());

    @Override
    ControlPlaneExtension cluster() {
        return CLUSTER;
    }

    @Override
    Account account() {
        CLUSTER.apply("""
                {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: %1$s},
                 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin},
                 subjects: [{kind: ServiceAccount, namespace: %1$s, name: controller}]}
                """.formatted(CLUSTER.namespace()));
        return CLUSTER.plane().serviceAccount(CLUSTER.namespace(), "controller");
    }
}
