package io.windlass.operator.inventory;

import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.ObjectKey;

/** The programs that an installation runs. */
public enum Component {
    API("api"),
    CONTROLLER("controller"),
    HANDLER("handler");

    private final String shortName;

    Component(String shortName) {
        this.shortName = shortName;
    }

    /** Returns its key in {@code spec.customizeComponents.flags}. */
    String shortName() {
        return shortName;
    }

    /** Returns its Deployment or DaemonSet. */
    public Ref in(String namespace) {
        Kind<?> kind = this == HANDLER ? Kinds.DAEMON_SET : Kinds.DEPLOYMENT;
        return new Ref(kind.raw(), ObjectKey.of(namespace, toString()));
    }

    /** Returns the name of its workload, container, image and command. */
    @Override
    public String toString() {
        return "virt-" + shortName;
    }
}
