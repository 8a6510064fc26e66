package io.windlass.testkit.controlplane;

import io.windlass.stability.Experimental;

/** The programs of a control plane. */
@Experimental
public enum Program {
    ETCD("etcd"),
    API_SERVER("kube-apiserver"),
    CONTROLLER_MANAGER("kube-controller-manager"),
    SCHEDULER("kube-scheduler"),
    KUBECTL("kubectl");

    private final String fileName;

    Program(String fileName) {
        this.fileName = fileName;
    }

    /** Returns the name of the executable. */
    @Override
    public String toString() {
        return fileName;
    }
}
