package io.windlass.virt.snapshot;

import com.google.common.base.Strings;
import io.windlass.cache.Index;
import io.windlass.controller.Context;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.events.Event;
import io.windlass.kubevirt.csi.VolumeSnapshot;
import io.windlass.kubevirt.snapshot.SnapshotMarks;
import io.windlass.kubevirt.snapshot.VmSnapshot;
import io.windlass.kubevirt.snapshot.VmSnapshotContent;
import io.windlass.resource.ObjectKey;
import java.util.List;
import java.util.function.Predicate;

/** Keeps a content's status once its disks are cut. Until then the content is its snapshot's to write. */
final class ContentController {
    static final Index<VmSnapshotContent> BY_VOLUME_SNAPSHOT = new Index<>(
            VmSnapshotContent.KIND,
            "by-volume-snapshot",
            content -> content.volumeSnapshotNames().stream()
                    .map(name -> content.metadata().key().sibling(name).toString())
                    .toList());

    private ContentController() {}

    static void register(Manager manager, int workers) {
        manager.controller(VmSnapshotContent.KIND)
                .workers(workers)
                .index(BY_VOLUME_SNAPSHOT)
                .optional(VolumeSnapshot.KIND)
                .lazy(VolumeSnapshot.KIND)
                .watches(
                        VolumeSnapshot.KIND,
                        (changed, caches) ->
                                caches
                                        .byIndex(
                                                BY_VOLUME_SNAPSHOT,
                                                changed.metadata().key().toString())
                                        .stream()
                                        .map(content -> content.metadata().key())
                                        .toList())
                .references(
                        VmSnapshot.KIND, content -> List.of(snapshotKey(content).name()))
                .whenDeleting(ContentController::reconcile)
                .reconcile(ContentController::reconcile);
    }

    static ObjectKey snapshotKey(VmSnapshotContent content) {
        return content.metadata()
                .key()
                .sibling(Strings.nullToEmpty(content.spec().virtualMachineSnapshotName()));
    }

    private static Result reconcile(VmSnapshotContent content, Context<VmSnapshotContent> context) {
        Predicate<VmSnapshot> isItsOwn =
                snapshot -> snapshot.contentName().equals(content.metadata().name());
        boolean hasSnapshot = context.get(VmSnapshot.KIND, snapshotKey(content))
                        .filter(isItsOwn)
                        .isPresent()
                || context.client()
                        .get(VmSnapshot.KIND, snapshotKey(content))
                        .filter(isItsOwn)
                        .isPresent();
        if (!hasSnapshot) {
            context.updateMetadata(
                    VmSnapshotContent.KIND,
                    content,
                    metadata -> metadata.withoutFinalizer(SnapshotMarks.CONTENT_FINALIZER));
        }
        if (hasSnapshot ? content.isTaken() : !content.metadata().isDeleting()) {
            VmSnapshotContent.Status status =
                    ContentReport.of(content, ContentReport.volumeSnapshotsOf(content, context), context.now());
            context.setStatus(status);
            if (content.isReady() && status.error() != null) {
                context.record(Event.warning(
                        "VolumeSnapshotMissing",
                        Strings.nullToEmpty(status.error().message())));
            }
        }
        return Result.done();
    }
}
