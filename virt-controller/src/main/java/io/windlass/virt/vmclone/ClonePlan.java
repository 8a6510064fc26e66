package io.windlass.virt.vmclone;

import com.google.common.base.Strings;
import io.windlass.controller.Blocked;
import io.windlass.kubevirt.clone.VmClone;
import io.windlass.kubevirt.core.VirtCondition;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.kubevirt.snapshot.SnapshotMarks;
import io.windlass.kubevirt.snapshot.VmManifest;
import io.windlass.kubevirt.snapshot.VmRestore;
import io.windlass.kubevirt.snapshot.VmSnapshot;
import io.windlass.kubevirt.snapshot.VmSnapshotContent;
import io.windlass.resource.Conditions;
import io.windlass.virt.snapshot.Progress;
import java.util.List;
import java.util.Optional;

/** Decides a clone's next step. */
final class ClonePlan {
    static final String NO_SOURCE = "SourceDoesNotExist";

    private static final List<String> NAME_POLICIES =
            List.of(VmRestore.Spec.RANDOMIZE_NAMES, VmRestore.Spec.PREFIX_TARGET_NAME);
    private static final String HAS_STATE =
            "A VM with persistent TPM or EFI state cannot be cloned, since the copy would share its keys";

    private ClonePlan() {}

    static CloneAction next(CloneObservation seen) {
        VmClone clone = seen.request();
        if (clone.hasSucceeded() && seen.target().isEmpty()) {
            return new CloneAction.FollowTarget();
        }
        if (clone.hasSucceeded() || clone.hasFailed()) {
            // A PVC that waits for its first consumer is empty, and still needs the snapshot.
            boolean needed = clone.hasSucceeded() && !seen.restored().stream().allMatch(Pvc::isBound);
            return needed ? new CloneAction.Rest() : new CloneAction.CleanUp();
        }
        if (seen.restore().isPresent()) {
            return follow(seen.restore().get());
        }
        if (seen.hasMadeTarget()) {
            return new CloneAction.Succeed();
        }
        return mistake(seen)
                .<CloneAction>map(CloneAction.Fail::new)
                .orElseGet(() ->
                        seen.snapshot().isPresent() ? restore(seen.snapshot().get(), seen) : snapshot(seen));
    }

    private static CloneAction follow(VmRestore restore) {
        if (restore.isComplete()) {
            return new CloneAction.Succeed();
        }
        return restore.failure()
                .<CloneAction>map(CloneAction.Fail::new)
                .orElseGet(() -> awaiting(restore.status().conditions()));
    }

    /** Passes on what holds up the snapshot or the restore. */
    private static CloneAction awaiting(List<VirtCondition> conditions) {
        return Conditions.find(conditions, Progress.PROGRESSING)
                .filter(condition -> condition.isFalse() && condition.message() != null)
                .<CloneAction>map(condition -> new CloneAction.Wait(
                        Blocked.of(Strings.nullToEmpty(condition.reason()), Strings.nullToEmpty(condition.message()))))
                .orElseGet(CloneAction.Rest::new);
    }

    private static Optional<String> mistake(CloneObservation seen) {
        VmClone.Spec spec = seen.request().spec();
        if (SnapshotMarks.isFromBackup(seen.request().metadata())) {
            return Optional.of("Velero brought this clone back from a backup, so it is not carried out again");
        }
        if (!spec.source().is(VmManifest.KIND) && !spec.source().is(VmSnapshot.KIND)) {
            return Optional.of(
                    "spec.source must be a VirtualMachine or a VirtualMachineSnapshot, not " + spec.source());
        }
        if (!spec.target().kind().isEmpty() && !spec.target().is(VmManifest.KIND)) {
            return Optional.of("spec.target must be a VirtualMachine of kubevirt.io, not " + spec.target());
        }
        if (!NAME_POLICIES.contains(spec.volumeNamePolicy())) {
            return Optional.of(
                    "spec.volumeNamePolicy is " + spec.volumeNamePolicy() + ", which is none of " + NAME_POLICIES);
        }
        return seen.target().map(taken -> "VM " + taken.name() + " exists already");
    }

    private static CloneAction snapshot(CloneObservation seen) {
        if (seen.source().isEmpty()) {
            return new CloneAction.Wait(
                    Blocked.of(NO_SOURCE, seen.request().spec().source() + " does not exist"));
        }
        Optional<String> failure = seen.sourceHasState()
                ? Optional.of(HAS_STATE)
                : misfit(seen.source().get(), seen);
        if (failure.isPresent()) {
            return new CloneAction.Fail(failure.get());
        }
        return seen.unsavable().isEmpty()
                ? new CloneAction.TakeSnapshot()
                : new CloneAction.Wait(Blocked.of("VMVolumeSnapshotsInvalid", String.join(". ", seen.unsavable()))
                        .retried());
    }

    private static CloneAction restore(VmSnapshot snapshot, CloneObservation seen) {
        if (snapshot.hasFailed()) {
            return new CloneAction.Fail(
                    "Snapshot " + snapshot.metadata().name() + " has failed: " + snapshot.trouble());
        }
        VmSnapshotContent content = seen.content().orElse(null);
        if (!snapshot.isReady() || content == null) {
            return snapshot.trouble().isEmpty()
                    ? new CloneAction.Rest()
                    : new CloneAction.Wait(Blocked.of("SnapshotNotReady", snapshot.trouble()));
        }
        if (content.stateBackup().isPresent() || content.vm().asksForPersistentState()) {
            return new CloneAction.Fail(HAS_STATE);
        }
        return content.missingDisks().stream()
                .findFirst()
                .map(disk -> "Snapshot " + snapshot.metadata().name() + " lacks volume " + disk.name())
                .or(() -> misfit(content.vm(), seen))
                .<CloneAction>map(CloneAction.Fail::new)
                .orElseGet(() -> new CloneAction.Restore(seen.patchesFor(content.vm())));
    }

    /** Tries the filters, the addresses and the patches on the VM. */
    private static Optional<String> misfit(VmManifest vm, CloneObservation seen) {
        List<String> patches;
        try {
            patches = seen.patchesFor(vm);
        } catch (IllegalArgumentException e) {
            return Optional.ofNullable(e.getMessage());
        }
        List<String> users = seen.request().spec().patches();
        try {
            // In two steps, so that the message counts the user's operations alone.
            VmManifest unused = vm.halted()
                    .patched(patches.subList(0, patches.size() - users.size()))
                    .patched(users);
            return Optional.empty();
        } catch (IllegalArgumentException e) {
            return Optional.of("spec.patches do not apply: " + e.getMessage());
        }
    }
}
