package io.windlass.virt.storage;

import io.windlass.cache.Index;
import io.windlass.controller.Caches;
import io.windlass.controller.ControllerBuilder;
import io.windlass.kubevirt.core.MigratedVolume;
import io.windlass.kubevirt.core.PvcUse;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.resource.Metadata;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the VMIs that use a PVC. Index values are {@code namespace/name}. */
public final class PvcUsers {
    private static final Index<VirtualMachineInstance> USERS =
            new Index<>(VirtualMachineInstance.KIND, "pvc-users", vmi -> keysOf(vmi, use -> true));

    /** Thousands may read one base image, and each need look only at its writers. */
    private static final Index<VirtualMachineInstance> WRITERS = new Index<>(
            VirtualMachineInstance.KIND,
            "pvc-writers",
            vmi -> keysOf(vmi, use -> use.access() == PvcUse.Access.WRITES));

    private PvcUsers() {}

    public static void declare(ControllerBuilder<?> controller) {
        controller.index(USERS).index(WRITERS);
    }

    /** Returns the other VMIs that name the PVC, if they or this one would write to it as its only user. */
    public static List<VirtualMachineInstance> rivals(Metadata vmi, PvcUse use, Caches caches) {
        return caches
                .byIndex(
                        use.access() == PvcUse.Access.WRITES ? USERS : WRITERS,
                        vmi.key().sibling(use.pvcName()).toString())
                .stream()
                .filter(other -> !other.metadata().uid().equals(vmi.uid()))
                .toList();
    }

    /**
     * Returns the PVCs of a VMI. The source of a volume migration is in use too, though the spec no longer names it.
     */
    public static List<String> keysOf(VirtualMachineInstance vmi, Predicate<PvcUse> which) {
        List<PvcUse> uses = vmi.spec().pvcUses();
        List<MigratedVolume> migrated = vmi.status().migratedVolumes();
        // Indexes call this several times for each change of each VMI.
        if (uses.isEmpty() && migrated.isEmpty()) {
            return List.of();
        }
        return Stream.concat(
                        uses.stream().filter(which).map(PvcUse::pvcName),
                        migrated.stream().map(volume -> volume.source().pvcName()))
                .map(name -> vmi.metadata().key().sibling(name).toString())
                .distinct()
                .toList();
    }
}
