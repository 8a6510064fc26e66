package io.windlass.virt.pods;

import io.windlass.controller.ControllerBuilder;
import io.windlass.kubevirt.core.VirtualMachineInstance;

/** The VMIs and launcher pods that have only just been created, with which most controllers have no business. */
public final class Newcomers {
    private Newcomers() {}

    /** Spares a controller that serves running guests two idle reconciles for each VMI that starts. */
    public static <T> ControllerBuilder<T> ignoredBy(ControllerBuilder<T> controller) {
        return controller
                .ignoresNew(
                        VirtualMachineInstance.KIND,
                        vmi -> vmi.status().phase().isUnprocessed()
                                && !vmi.metadata().isDeleting())
                .ignoresNew(
                        LauncherPod.KIND,
                        pod -> pod.nodeName().isEmpty() && pod.migrationUid().isEmpty() && !pod.isDown());
    }
}
