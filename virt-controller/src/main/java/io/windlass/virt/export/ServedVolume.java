package io.windlass.virt.export;

import com.google.common.base.Strings;
import io.windlass.controller.Caches;
import io.windlass.kubevirt.cdi.CdiAnnotations;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.k8s.Pvc;
import java.util.List;
import java.util.Optional;

/**
 * One PVC that an exporter serves.
 *
 * @param name what clients know it as: the PVC's name in the VM, also when a snapshot's copy of it is served
 * @param isDisk whether it is served as a disk image, and not as a folder
 */
record ServedVolume(String name, Pvc pvc, boolean isDisk) {
    /** A VM's disk is a disk even if no annotation of CDI's says so. */
    static ServedVolume of(String name, Pvc pvc, boolean isGuestDisk, Caches caches) {
        Optional<String> contentType = pvc.metadata()
                .annotation(CdiAnnotations.CONTENT_TYPE)
                .or(() -> pvc.metadata()
                        .controller()
                        .filter(owner -> owner.is(DataVolume.KIND))
                        .flatMap(owner -> caches.get(DataVolume.KIND, pvc.key().sibling(owner.name())))
                        .map(dataVolume -> Strings.nullToEmpty(dataVolume.spec().contentType())));
        return new ServedVolume(
                name,
                pvc,
                isGuestDisk
                        || pvc.spec().isBlock()
                        || contentType.filter(List.of("", "kubevirt")::contains).isPresent());
    }

    String uri() {
        return "/volumes/" + pvc.name();
    }
}
