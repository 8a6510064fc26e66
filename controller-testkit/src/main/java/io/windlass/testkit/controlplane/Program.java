package io.windlass.testkit.controlplane;

/** The programs of a control plane. */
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
