package io.windlass.virt.export;

import com.google.common.base.Strings;
import io.windlass.controller.Blocked;
import io.windlass.kubevirt.core.VirtCondition;
import io.windlass.kubevirt.core.VirtConditions;
import io.windlass.kubevirt.export.VmExport;
import io.windlass.kubevirt.k8s.ContainerStatus;
import io.windlass.kubevirt.k8s.Pod;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.kubevirt.snapshot.LocalReference;
import io.windlass.kubevirt.snapshot.VmManifest;
import io.windlass.kubevirt.snapshot.VmSnapshot;
import io.windlass.kubevirt.support.Refusal;
import io.windlass.resource.Conditions;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out an export's status. */
final class ExportReport {
    private ExportReport() {}

    /** @param isServing false if the step that was taken has changed the pod, so that its readiness no longer counts */
    static VmExport.Status of(ExportObservation seen, boolean isServing, Optional<Blocked> blocked) {
        VmExport export = seen.export();
        Optional<Pod> ready = seen.exporter().filter(pod -> isServing && ExporterPod.isReady(pod) && blocked.isEmpty());
        boolean isEmpty = seen.source().obstacle().isEmpty()
                && seen.source().volumes().isEmpty()
                && seen.source().missing().isEmpty();
        VirtCondition readiness = blocked.map(
                        found -> VirtCondition.of(VirtConditions.READY, false, found.reason(), found.message()))
                .orElseGet(() -> isEmpty
                        ? VirtCondition.of(
                                VirtConditions.READY, false, "NoVolumes", "The source has no volume to export")
                        : VirtCondition.of(
                                VirtConditions.READY,
                                ready.isPresent(),
                                ready.isPresent() ? "PodReady" : "PodPending",
                                seen.exporter().map(ExportReport::trouble).orElse("")));
        boolean hasEnded =
                seen.exporter().filter(pod -> pod.phase().equals(Pod.SUCCEEDED)).isPresent();
        return new VmExport.Status(
                ready.isPresent()
                        ? VmExport.READY
                        : isEmpty ? VmExport.SKIPPED : hasEnded ? VmExport.TERMINATED : VmExport.PENDING,
                ready.map(pod -> new VmExport.Links(
                                link(pod, Entrance.INTERNAL, seen), link(pod, Entrance.EXTERNAL, seen)))
                        .orElse(null),
                export.tokenSecretName(),
                seen.expiry()
                        .map(expiry -> expiry.truncatedTo(ChronoUnit.SECONDS))
                        .orElse(null),
                export.serviceName(),
                seen.source().vm().map(VmManifest::name).orElse(export.status().virtualMachineName()),
                conditions(seen, readiness));
    }

    private static VmExport.@Nullable Link link(Pod pod, String side, ExportObservation seen) {
        return seen.entrances().stream()
                .filter(entrance -> entrance.side().equals(side))
                .findFirst()
                .map(entrance -> ExporterPod.links(pod, seen.source().volumes(), entrance))
                .orElse(null);
    }

    private static String trouble(Pod pod) {
        return pod.phase().equals(Pod.FAILED)
                ? "The exporter pod has failed. " + pod.message()
                : Stream.concat(
                                pod
                                        .condition(VirtConditions.POD_SCHEDULED)
                                        .filter(VirtCondition::isFalse)
                                        .map(VirtCondition::message)
                                        .stream(),
                                pod.containerStatuses().stream().map(ContainerStatus::waitingMessage))
                        .findFirst()
                        .orElse("");
    }

    private static List<VirtCondition> conditions(ExportObservation seen, VirtCondition readiness) {
        LocalReference source = seen.export().spec().source();
        List<VirtCondition> wanted = new ArrayList<>(List.of(readiness));
        boolean hasVolumes =
                !seen.source().volumes().isEmpty() && seen.source().missing().isEmpty();
        if (readiness.hasReason(ExportSource.PVC_NOT_FOUND)) {
            wanted.add(VirtCondition.of(
                    "PVCReady", false, ExportSource.PVC_NOT_FOUND, Strings.nullToEmpty(readiness.message())));
        } else if (source.is(Pvc.KIND)) {
            boolean isBound = hasVolumes || readiness.hasReason(ExportSource.IN_USE);
            wanted.add(VirtCondition.of("PVCReady", isBound, isBound ? "PVCBound" : "PVCPending", ""));
        } else if (source.is(VmSnapshot.KIND)) {
            wanted.add(VirtCondition.of(
                    "VolumesCreated", hasVolumes, hasVolumes ? "AllPVCsReady" : "NotAllPVCsCreated", ""));
        }
        if (seen.settings().asksForOci() && !source.is(Pvc.KIND)) {
            wanted.add(VirtCondition.of(
                    "OCIReady",
                    false,
                    Refusal.REASON,
                    "Export as an OCI image (the alpha gate OCIExport) is not supported"));
        }
        // Releases that did not serve exports left a condition that says so.
        List<VirtCondition> conditions = seen.export().status().conditions().stream()
                .filter(stored ->
                        Conditions.find(wanted, stored.type()).isPresent() || !stored.hasReason(Refusal.REASON))
                .toList();
        for (VirtCondition condition : wanted) {
            conditions = Conditions.set(conditions, condition, seen.now());
        }
        return conditions;
    }
}
