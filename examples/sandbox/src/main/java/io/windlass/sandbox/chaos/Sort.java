package io.windlass.sandbox.chaos;

import io.windlass.json.JsonObject;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.clone.VmClone;
import io.windlass.kubevirt.core.KubeVirt;
import io.windlass.kubevirt.core.VirtualMachine;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.core.VmiMigration;
import io.windlass.kubevirt.core.VmiReplicaSet;
import io.windlass.kubevirt.csi.VolumeSnapshot;
import io.windlass.kubevirt.pool.VmPool;
import io.windlass.kubevirt.snapshot.VmRestore;
import io.windlass.kubevirt.snapshot.VmSnapshot;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.ResourceType;
import java.util.Arrays;
import java.util.Optional;

/** The kinds that the run follows. They are read as trees, so that the judge shares no reading with the daemons. */
@SuppressWarnings("ImmutableEnumChecker") // A ResourceType is a record of strings and booleans.
enum Sort {
    INSTALLATION(KubeVirt.KIND),
    VM(VirtualMachine.KIND),
    SET(VmiReplicaSet.KIND),
    POOL(VmPool.KIND),
    VMI(VirtualMachineInstance.KIND),
    MIGRATION(VmiMigration.KIND),
    DISK(DataVolume.KIND),
    SNAPSHOT(VolumeSnapshot.KIND),
    VM_SNAPSHOT(VmSnapshot.KIND),
    RESTORE(VmRestore.KIND),
    VM_CLONE(VmClone.KIND),
    POD(Kinds.POD),
    PVC(Kinds.PERSISTENT_VOLUME_CLAIM),
    VOLUME(Kinds.PERSISTENT_VOLUME),
    SERVICE(Kinds.SERVICE),
    SECRET(Kinds.SECRET),
    REVISION(Kinds.CONTROLLER_REVISION),
    DEPLOYMENT(Kinds.DEPLOYMENT),
    DAEMON_SET(Kinds.DAEMON_SET),
    DEFINITION(Kinds.CUSTOM_RESOURCE_DEFINITION);

    private final ResourceType type;

    Sort(Kind<?> kind) {
        this.type = kind.resource();
    }

    static Optional<Sort> of(JsonObject object) {
        return Arrays.stream(values())
                .filter(sort -> sort.type.kind().equals(object.string("kind")))
                .findFirst();
    }

    Kind<JsonObject> kind() {
        return new Kind<>(type, JsonObject.class);
    }

    @Override
    public String toString() {
        return type.kind();
    }
}
