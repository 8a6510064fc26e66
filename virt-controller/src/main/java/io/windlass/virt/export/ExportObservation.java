package io.windlass.virt.export;

import io.windlass.controller.Context;
import io.windlass.kubevirt.core.VirtReasons;
import io.windlass.kubevirt.export.ExportSettings;
import io.windlass.kubevirt.export.VmExport;
import io.windlass.kubevirt.k8s.Pod;
import io.windlass.virt.snapshot.VmDisk;
import io.windlass.virt.status.KnownPhrases;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * All that decides an export's next step.
 *
 * @param pod whichever pod has the exporter's name
 * @param entrances empty while the source has an obstacle
 */
record ExportObservation(
        VmExport export,
        ExportSource source,
        Optional<Pod> pod,
        List<Entrance> entrances,
        ExportSettings settings,
        Instant now) {
    static ExportObservation of(VmExport export, String ownNamespace, Context<?> context) {
        Optional<Pod> pod = context.client().get(Pod.KIND, context.key().sibling(export.podName()));
        ExportSource source = mistakeIn(export)
                .map(mistake -> ExportSource.blocked(VirtReasons.INVALID_SPEC, mistake))
                .orElseGet(() -> ExportSource.of(export, context));
        boolean isStarting = pod.filter(found -> !ExporterPod.isReady(found)).isPresent();
        if (!source.volumes().isEmpty() && !isStarting) {
            source = otherUser(source, export, context)
                    .map(why -> ExportSource.blocked(ExportSource.IN_USE, why))
                    .orElse(source);
        }
        return new ExportObservation(
                export,
                source,
                pod,
                source.obstacle().isEmpty() && !isStarting ? Entrance.of(export, ownNamespace, context) : List.of(),
                context.list(ExportSettings.KIND, ownNamespace).stream()
                        .filter(ExportSettings::isInEffect)
                        .findFirst()
                        .orElse(ExportSettings.DEFAULTS),
                context.now());
    }

    private static Optional<String> mistakeIn(VmExport export) {
        try {
            return export.spec().timeToLive().isNegative()
                    ? Optional.of("spec.ttlDuration is negative")
                    : Optional.empty();
        } catch (IllegalArgumentException e) {
            return Optional.of("spec.ttlDuration: " + e.getMessage());
        }
    }

    /** A launcher pod may outlast its VMI, and any other pod may write too. */
    private static Optional<String> otherUser(ExportSource source, VmExport export, Context<?> context) {
        return VmDisk.podsWithPvcs(export.metadata().namespace(), context.client()).stream()
                .filter(pod -> !VmExport.isExporter(pod))
                .flatMap(pod -> source.pvcNames().stream()
                        .filter(pvc -> source.vm().isPresent()
                                ? pod.mayWriteTo(pvc)
                                : pod.pvcNames().contains(pvc))
                        .map(pvc ->
                                KnownPhrases.pvcInUse(export.metadata().key().sibling(pvc))))
                .findFirst();
    }

    Optional<Instant> expiry() {
        return mistakeIn(export).isPresent()
                ? Optional.empty()
                : Optional.of(
                        export.metadata().creationTimestamp().plus(export.spec().timeToLive()));
    }

    Optional<Pod> exporter() {
        return pod.filter(found -> found.metadata().isControlledBy(export.metadata()));
    }
}
