package io.windlass.cdi.importer;

import static io.windlass.kubevirt.cdi.CdiAnnotations.CURRENT_CHECKPOINT;
import static io.windlass.kubevirt.cdi.CdiAnnotations.EQUIPPED_POD;
import static io.windlass.kubevirt.cdi.CdiAnnotations.IMPORT_FATAL_ERROR;
import static io.windlass.kubevirt.cdi.CdiAnnotations.IMPORT_POD_NAME;
import static io.windlass.kubevirt.cdi.CdiAnnotations.IMPORT_REQUIRES_DIRECT_IO;
import static io.windlass.kubevirt.cdi.CdiAnnotations.IMPORT_REQUIRES_SCRATCH;
import static io.windlass.kubevirt.cdi.CdiAnnotations.POD_PHASE;
import static io.windlass.kubevirt.cdi.CdiAnnotations.POD_SCHEDULABLE;
import static io.windlass.kubevirt.cdi.CdiAnnotations.RUNNING_CONDITION;

import io.windlass.cdi.action.KnownPhrases;
import io.windlass.cdi.pvc.PvcAction;
import io.windlass.cdi.pvc.PvcFeature;
import io.windlass.cdi.pvc.PvcObservation;
import io.windlass.cdi.pvc.PvcPlan;
import io.windlass.cdi.pvc.PvcReport;
import io.windlass.cdi.pvc.Temporaries;
import io.windlass.cdi.pvc.TerminationMessage;
import io.windlass.cdi.pvc.WorkerSlot;
import io.windlass.cdi.pvc.Workers;
import io.windlass.cdi.settings.ConfigMap;
import io.windlass.cdi.settings.Installation;
import io.windlass.cdi.worker.WorkerNames;
import io.windlass.cdi.worker.WorkerPod;
import io.windlass.cdi.worker.WorkerPodBuilder;
import io.windlass.controller.Blocked;
import io.windlass.kubevirt.cdi.CdiFinalizers;
import io.windlass.kubevirt.cdi.CdiReasons;
import io.windlass.kubevirt.k8s.Pod;
import io.windlass.kubevirt.k8s.Pvc;
import java.util.Optional;

/** Decides the next step of an import. */
record Import(PvcObservation seen, WorkerSlot slot, Checkpoints checkpoints, Optional<ConfigMap> vddkArguments)
        implements PvcFeature.Population {
    @Override
    public PvcPlan plan() {
        return checkpoints
                .betweenStages(seen)
                .or(() -> slot.pod()
                        .map(pod -> follow(pod).reporting(report -> report.with(IMPORT_POD_NAME, pod.name()))))
                .orElseGet(this::start);
    }

    private PvcPlan start() {
        ImportRequest request = ImportRequest.of(seen.pvc());
        if (request.source() == ImportRequest.Source.VDDK
                && ImporterPod.vddkImage(seen).isEmpty()) {
            Blocked missing = Blocked.of(
                    CdiReasons.AWAITING_VDDK,
                    KnownPhrases.NO_VDDK_IMAGE
                            + ". Set spec.source.vddk.initImageURL, or the key vddk-init-image of ConfigMap "
                            + seen.settings().namespace() + "/" + Installation.VDDK_CONFIG_MAP);
            return PvcPlan.blocked(seen.report().unbound(missing), missing);
        }
        return slot.start(CdiReasons.IMPORT_TARGET_IN_USE, () -> {
            Pod pod = new ImporterPod(seen, request, vddkArguments).build();
            PvcPlan plan = PvcPlan.of(seen.report());
            return request.isImageStream()
                    ? Temporaries.create(plan, seen, new PvcAction.CreatePod(pod), CdiFinalizers.IMAGE_STREAM)
                    : plan.creating(pod);
        });
    }

    private PvcPlan follow(WorkerPod worker) {
        Pvc pvc = seen.pvc();
        PvcReport report = seen.report().restarts(worker.restarts());
        TerminationMessage ending = TerminationMessage.of(worker, pvc).orElse(null);
        if (ending != null && ending.needsScratch()) {
            Blocked cause = Blocked.of(CdiReasons.SCRATCH_REQUIRED, "scratch space required and none found");
            return PvcPlan.of(report.withoutWorker()
                            .with(IMPORT_REQUIRES_SCRATCH, true)
                            .blocked(cause))
                    .deleting(worker);
        }
        if (ending != null && ending.checksumFailed()) {
            return PvcPlan.of(report.with(POD_PHASE, Pod.FAILED)
                            .with(IMPORT_FATAL_ERROR, true)
                            .blocked(Blocked.of(CdiReasons.CHECKSUM_ERROR, ending.message())))
                    .andAgain();
        }
        // Only once the pod has ended is the volume unmounted, and so flushed.
        if (ending != null && worker.hasSucceeded()) {
            PvcReport ended = ending.addTo(report).with(POD_SCHEDULABLE, true);
            return PvcPlan.of(
                            pvc.hasAnnotation(CURRENT_CHECKPOINT)
                                    ? Checkpoints.copied(
                                            ended.workerSucceeded(ending.message()),
                                            worker.metadata().uid())
                                    : ended.completed(ending.message()))
                    .andAgain();
        }
        PvcPlan plan = Workers.follow(seen, worker).reporting(Import::withSchedulable);
        // The page cache counts against the pod's memory limit, and O_DIRECT bypasses it.
        if (worker.ranOutOfMemory()
                && worker.metadata().annotation(IMPORT_REQUIRES_DIRECT_IO).isEmpty()) {
            return plan.reporting(next -> next.with(IMPORT_REQUIRES_DIRECT_IO, true))
                    .deleting(worker);
        }
        if (worker.hasVolume(WorkerPodBuilder.PROXY_CERTIFICATES_VOLUME)
                && Workers.needsConfig(seen, worker, EQUIPPED_POD)) {
            return seen.installation()
                    .proxyCertificates()
                    .map(original -> plan.doing(Workers.creatingConfig(
                            seen,
                            worker,
                            WorkerNames.proxyCertificates(pvc.name()),
                            EQUIPPED_POD,
                            new PvcAction.Files(original.data()))))
                    .orElseGet(() -> plan.deleting(worker));
        }
        return plan;
    }

    private static PvcReport withSchedulable(PvcReport report) {
        return report.with(
                POD_SCHEDULABLE,
                !report.metadata()
                        .annotation(RUNNING_CONDITION + ".reason")
                        .equals(Optional.of(CdiReasons.UNSCHEDULABLE)));
    }
}
