package io.windlass.cdi.claim;

import io.windlass.cdi.cluster.Claim;
import io.windlass.cdi.cluster.PersistentVolume;
import io.windlass.cdi.cluster.Pod;
import io.windlass.cdi.cluster.Settings;
import io.windlass.cdi.cluster.Sources;
import io.windlass.cdi.cluster.StorageClass;
import io.windlass.cdi.cluster.Warning;
import io.windlass.cdi.token.CloneTokens;
import io.windlass.controller.Context;
import io.windlass.controller.ControllerBuilder;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.kubevirt.cdi.Cdi;
import io.windlass.kubevirt.cdi.CdiConfig;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.cdi.StorageProfile;
import io.windlass.kubevirt.cdi.VolumeSnapshot;
import io.windlass.kubevirt.cdi.VolumeSnapshotClass;
import io.windlass.kubevirt.cdi.VolumeSnapshotContent;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.ObjectKey;
import java.util.List;
import java.util.Optional;

/** Fills each claim whose annotations ask for it, whether a DataVolume or a person wrote them. */
public final class ClaimController {
    /** More steps than any plan chains, so that a mistake backs off and does not spin. */
    private static final int MOST_STEPS = 8;

    private final Settings settings;
    private final Planner planner;
    private final Performer performer;

    private ClaimController(Settings settings, CloneTokens tokens, Certifier certifier) {
        this.settings = settings;
        this.planner = new Planner(tokens);
        this.performer = new Performer(certifier, settings);
    }

    public static void register(
            Manager manager, Settings settings, CloneTokens tokens, Certifier certifier, int workers) {
        ClaimController controller = new ClaimController(settings, tokens, certifier);
        ControllerBuilder<Claim> builder = manager.controller(Claim.KIND)
                .named("claim-controller")
                .workers(workers)
                .watches(Claim.KIND, Wakers::ofClaim)
                .watches(Pod.KIND, Wakers::ofPod)
                .watches(Kinds.SERVICE.raw(), Wakers::ofService)
                .watches(PersistentVolume.KIND, Wakers::ofVolume)
                .watches(Warning.KIND, Wakers::ofWarning)
                .watches(VolumeSnapshot.KIND.raw(), Wakers::ofSnapshot)
                .optional(VolumeSnapshot.KIND)
                .optional(VolumeSnapshotClass.KIND)
                .optional(VolumeSnapshotContent.KIND)
                .reads(DataVolume.KIND)
                .reads(StorageProfile.KIND)
                .reads(Kinds.CONFIG_MAP)
                .wakesOnlyFor(Cdi.KIND, Cdi::spec)
                .index(Wakers.UNFINISHED)
                .index(Sources.USERS)
                .index(Warning.BY_SUBJECT)
                .index(PersistentVolume.BY_CLAIM);
        Temporaries.BY_TARGET.forEach(builder::index);
        for (Kind<?> kind : List.of(Cdi.KIND, CdiConfig.KIND, StorageClass.KIND)) {
            builder.watches(kind.raw(), (changed, caches) -> Wakers.all(caches));
        }
        builder.whenDeleting(controller::reconcile)
                .whenGone(ClaimController::sweep)
                .reconcile(controller::reconcile);
    }

    private Result reconcile(Claim first, Context<Claim> context) {
        Claim claim = first;
        for (int step = 0; step < MOST_STEPS; step++) {
            Plan plan = planner.plan(new Scene(claim, context.now(), context, settings));
            Plan done = performer.perform(plan, claim, context);
            Optional<Claim> latest = context.get(Claim.KIND, context.key());
            if (!done.again() || latest.isEmpty()) {
                return done.recheck().map(Result::after).orElse(Result.done());
            }
            claim = latest.get();
        }
        return Result.retry();
    }

    /** A create that was still on its way when the finalizer went can land after the claim has gone. */
    private static Result sweep(ObjectKey key, Context<ObjectKey> context) {
        Temporaries.of(key, context).forEach(deletion -> Performer.delete(deletion, context));
        return Result.done();
    }
}
