package io.windlass.virt.vm;

import com.google.common.base.Strings;
import io.windlass.controller.Blocked;
import io.windlass.controller.BlockedException;
import io.windlass.controller.Context;
import io.windlass.events.Event;
import io.windlass.kubevirt.cdi.CdiAnnotations;
import io.windlass.kubevirt.cdi.CdiReasons;
import io.windlass.kubevirt.cdi.DataSource;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.core.DataVolumeTemplate;
import io.windlass.kubevirt.core.VirtAnnotations;
import io.windlass.kubevirt.core.VirtLabels;
import io.windlass.kubevirt.core.VirtReasons;
import io.windlass.kubevirt.core.VirtualMachine;
import io.windlass.kubevirt.core.VmSpec;
import io.windlass.kubevirt.core.VmiSpec;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.virt.status.KnownPhrases;
import io.windlass.virt.storage.Backing;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Makes and adopts the DataVolumes that a VM has templates for. It serves one reconcile. */
final class DataVolumeTemplates {
    private final VirtualMachine vm;
    private final VmiSpec guest;
    private final Context<VirtualMachine> context;

    DataVolumeTemplates(VmObservation seen, Context<VirtualMachine> context) {
        this.vm = seen.vm();
        this.guest = seen.spec().spec();
        this.context = context;
    }

    static Stream<String> namesIn(VmSpec spec) {
        return spec.dataVolumeTemplates().stream().map(DataVolumeTemplate::name);
    }

    /**
     * Returns whether they are wanted now. A VM may ask for them to wait until it starts, and a restore makes its own.
     */
    boolean areDue(RunAction action) {
        return action == RunAction.START
                || (!vm.status().isBeingRestored()
                        && !vm.metadata()
                                .annotation(VirtAnnotations.IMMEDIATE_DATA_VOLUME_CREATION)
                                .equals(Optional.of("false")));
    }

    boolean lackOne() {
        return namesIn(vm.spec()).anyMatch(name -> find(name).isEmpty());
    }

    /** Returns whether every one exists and is far enough along for a VMI to be made. */
    boolean allowStart() {
        return namesIn(vm.spec())
                .allMatch(name -> find(name)
                        .filter(volume ->
                                !volume.metadata().isDeleting() && Backing.stateOf(volume) != Backing.State.FILLING)
                        .isPresent());
    }

    /** Makes or adopts each, and returns the first thing that is wrong. */
    Optional<Blocked> provide() {
        List<Blocked> problems = new ArrayList<>();
        for (DataVolumeTemplate template : vm.spec().dataVolumeTemplates()) {
            Blocked.attempt(
                            VirtReasons.FAILED_DATA_VOLUME_CREATE,
                            () -> find(template.name()).ifPresentOrElse(this::keep, () -> create(template)))
                    .ifPresent(problems::add);
        }
        return problems.stream().findFirst();
    }

    private Optional<DataVolume> find(String name) {
        return context.get(DataVolume.KIND, context.key().sibling(name));
    }

    private void keep(DataVolume volume) {
        Metadata metadata = volume.metadata();
        if (metadata.controller().isEmpty() && !metadata.isDeleting()) {
            context.adopt(DataVolume.KIND, volume);
        }
        boolean isOverQuota = volume.condition(DataVolume.BOUND)
                .filter(bound -> !bound.isTrue() && CdiReasons.EXCEEDED_QUOTA.equals(bound.reason()))
                .isPresent();
        if (volume.phase() == DataVolume.Phase.FAILED || isOverQuota) {
            String trouble = volume.phase() == DataVolume.Phase.FAILED
                    ? " has failed"
                    : " does not fit in the namespace's quota";
            throw Blocked.of(VirtReasons.FAILED_DATA_VOLUME_IMPORT, "DataVolume " + metadata.name() + trouble)
                    .exception();
        }
    }

    private void create(DataVolumeTemplate template) {
        if (template.name().isEmpty()) {
            throw Blocked.of(VirtReasons.INVALID_SPEC, "An entry of spec.dataVolumeTemplates has no metadata.name")
                    .exception();
        }
        if (!context.isServed(DataVolume.KIND)) {
            throw cannotCreate(template, "CDI is not installed");
        }
        Optional<CloneSource> source = template.sourceRef()
                .map(reference -> resolve(template, reference))
                .or(() -> CloneSource.in(template.cloneSource(), context.key().namespace()));
        source.ifPresent(found -> checkClone(template, found));
        // The source that was checked is written out, so that a DataSource cannot be pointed elsewhere afterwards.
        DataVolumeTemplate checked =
                source.map(found -> template.cloning(found.asSource())).orElse(template);
        Metadata metadata = Metadata.named(template.name())
                .withLabels(template.metadata().labels())
                .withLabel(VirtLabels.CREATED_BY, vm.metadata().uid())
                .withAnnotations(template.metadata().annotations())
                .withAnnotation(CdiAnnotations.ALLOW_CLAIM_ADOPTION, "true");
        context.create(
                DataVolume.KIND.raw(),
                checked.dataVolume(metadata, guest.podSettings().priorityClassName()));
        context.record(
                Event.normal(VirtReasons.SUCCESSFUL_DATA_VOLUME_CREATE, "Created DataVolume " + template.name()));
    }

    private void checkClone(DataVolumeTemplate template, CloneSource source) {
        ObjectKey account = context.key().sibling(serviceAccount());
        if (!source.isOpenTo(account, context.client())) {
            String message = "DataVolume " + template.name() + " is not created, for " + KnownPhrases.MAY_NOT_CLONE
                    + ": service account " + account + " may not clone " + source.key()
                    + ". Let it create datavolumes/source in that namespace";
            throw Blocked.of(VirtReasons.UNAUTHORIZED_DATA_VOLUME_CREATE, message)
                    .retried()
                    .exception();
        }
        if (source.isPvc() && context.get(Pvc.KIND, source.key()).isEmpty()) {
            context.record(Event.warning(
                    VirtReasons.SOURCE_PVC_NOT_AVAILABLE,
                    "DataVolume " + template.name() + " stays empty until PVC " + source.key() + " exists"));
        }
    }

    /** DataSources are read only here, and seldom, so they have no cache. */
    private CloneSource resolve(DataVolumeTemplate template, DataVolume.SourceRef reference) {
        ObjectKey key = ObjectKey.of(
                Strings.isNullOrEmpty(reference.namespace()) ? context.key().namespace() : reference.namespace(),
                Strings.nullToEmpty(reference.name()));
        return Optional.of(key)
                .filter(unused -> DataSource.KIND.resource().kind().equals(reference.kind()))
                .flatMap(unused -> context.client().get(DataSource.KIND, key))
                .flatMap(found -> CloneSource.in(found.resolved(), key.namespace()))
                .orElseThrow(() -> cannotCreate(
                        template, reference.kind() + " " + key + " does not exist, or leads to no PVC or snapshot"));
    }

    private static BlockedException cannotCreate(DataVolumeTemplate template, String why) {
        return Blocked.of(
                        VirtReasons.FAILED_DATA_VOLUME_CREATE,
                        "DataVolume " + template.name() + " is not created: " + why)
                .retried()
                .exception();
    }

    private String serviceAccount() {
        Stream<String> mounted = guest.volumes().stream()
                .flatMap(volume -> Stream.ofNullable(volume.serviceAccount()))
                .flatMap(account -> Stream.ofNullable(account.serviceAccountName()));
        return Stream.concat(Stream.ofNullable(guest.podSettings().serviceAccountName()), mounted)
                .filter(name -> !name.isEmpty())
                .findFirst()
                .orElse("default");
    }
}
