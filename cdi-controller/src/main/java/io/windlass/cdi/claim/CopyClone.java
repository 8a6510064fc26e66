package io.windlass.cdi.claim;

import static io.windlass.kubevirt.cdi.CdiAnnotations.CLONE_OF;
import static io.windlass.kubevirt.cdi.CdiAnnotations.CLONE_SOURCE_POD_NAME;
import static io.windlass.kubevirt.cdi.CdiAnnotations.CREATED_BY_CONTROLLER;
import static io.windlass.kubevirt.cdi.CdiAnnotations.EQUIPPED_SOURCE_POD;
import static io.windlass.kubevirt.cdi.CdiAnnotations.OWNER_REF;
import static io.windlass.kubevirt.cdi.CdiAnnotations.PERMISSIVE_CLONE;
import static io.windlass.kubevirt.cdi.CdiAnnotations.PREALLOCATION_REQUESTED;
import static io.windlass.kubevirt.cdi.CdiAnnotations.SOURCE_RUNNING_CONDITION;
import static io.windlass.kubevirt.cdi.CdiAnnotations.TORN_COPY;
import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.cdi.cluster.Claim;
import io.windlass.cdi.cluster.CloneSource;
import io.windlass.cdi.cluster.HeldException;
import io.windlass.cdi.cluster.HelperNames;
import io.windlass.cdi.cluster.HelperPod;
import io.windlass.cdi.cluster.Hold;
import io.windlass.cdi.cluster.Installation;
import io.windlass.cdi.cluster.Pod;
import io.windlass.cdi.cluster.PodState;
import io.windlass.cdi.cluster.Sources;
import io.windlass.cdi.cluster.StorageClass;
import io.windlass.json.Amount;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.cdi.CdiLabels;
import io.windlass.kubevirt.cdi.CdiReasons;
import io.windlass.kubevirt.cdi.ClaimSpec;
import io.windlass.kubevirt.cdi.VolumeSnapshot;
import io.windlass.kubevirt.cdi.VolumeSnapshotContent;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A clone over the network: a pod beside the source streams it to an upload server on the target. */
final class CopyClone {
    private static final String SOURCE_PATH = "/var/run/cdi/clone/source";

    /** How long a server gets to finish after its client has. One that is still waiting has lost what it was sent. */
    private static final Duration SERVER_LAG = Duration.ofMinutes(1);

    private final Scene scene;
    private final Claim target;
    private final CloneSource source;
    private final ObjectKey read;
    private final UploadServer server;

    CopyClone(Scene scene, CloneSource source) {
        this.scene = scene;
        this.target = scene.claim();
        this.source = source;
        this.read = source.isSnapshot() ? source.key().sibling(HelperNames.restoredSource(target)) : source.key();
        this.server = new UploadServer(scene, read + "-" + target.key());
    }

    /** Returns the last step, once the server has received the whole disk. */
    Optional<Plan> ending() {
        Optional<Hold> completed = Optional.of(new Hold(CdiReasons.COMPLETED, "Clone Complete"));
        return UploadServer.podOf(scene)
                .filter(receiver -> !isTorn(receiver, Optional.empty()))
                .flatMap(receiver -> UploadServer.success(scene))
                .map(report -> Plan.of(report.with(CLONE_OF, true).condition(SOURCE_RUNNING_CONDITION, completed))
                        .andAgain());
    }

    Plan plan() throws HeldException {
        Optional<Pod> sender = Temporaries.find(scene, Pod.KIND, read.sibling(HelperNames.sourcePod(target)));
        Optional<Pod> receiver = UploadServer.podOf(scene);
        if (receiver.isEmpty() && sender.isPresent()) {
            // Its stream and its certificate belong to a server that has gone.
            return Plan.of(scene.freshReport().withoutHelper().held(Helpers.terminating(sender.get())))
                    .deleting(sender.get());
        }
        if (receiver.isEmpty()) {
            if (!source.isSnapshot()) {
                sourceClaim();
            }
            return server.plan();
        }
        if (isTorn(receiver.get(), sender)) {
            return startOver(receiver.get(), sender);
        }
        Plan plan = server.plan();
        try {
            if (sender.isPresent()) {
                return follow(plan, sender.get());
            }
            boolean ready = target.isBound() && new PodState(receiver.get()).isReady();
            return ready ? start(plan) : plan.reporting(report -> report.without(SOURCE_RUNNING_CONDITION));
        } catch (HeldException e) {
            return held(plan, e.hold()).recheckingIn(Hold.RECHECK);
        }
    }

    private Plan start(Plan plan) throws HeldException {
        Optional<Claim> claim =
                source.isSnapshot() ? Temporaries.find(scene, Claim.KIND, read) : Optional.of(sourceClaim());
        return claim.isEmpty()
                ? Temporaries.create(plan, scene, Claim.KIND, restoredClaim().json())
                : Temporaries.create(plan, scene, Pod.KIND, sourcePod(claim.get()));
    }

    private Plan follow(Plan given, Pod sender) throws HeldException {
        Plan plan = given.reporting(
                report -> report.with(CLONE_SOURCE_POD_NAME, sender.name()).restarts(new PodState(sender).restarts()));
        if (sender.metadata().isDeleting()) {
            return held(plan, Helpers.terminating(sender));
        }
        plan = Helpers.mirroring(plan, SOURCE_RUNNING_CONDITION, scene, sender);
        if (sender.isFinished()) {
            return Helpers.replacingAfter(SERVER_LAG, plan, scene, sender);
        }
        if (wouldMissItsSource(sender)) {
            return plan.deleting(sender);
        }
        if (!Helpers.needsEquipment(scene, sender, EQUIPPED_SOURCE_POD)) {
            return plan;
        }
        Duration validity = TlsPolicy.of(scene.installation()).client().validity();
        Certifier.Request request = new Certifier.Request(Certifier.Role.CLIENT, server.client(), List.of(), validity);
        return plan.doing(
                new Action.Equip(sender, sender.name(), EQUIPPED_SOURCE_POD, new Action.Credentials(request, "")));
    }

    /** A pod that is yet to start must not find another claim of its source's name. */
    private boolean wouldMissItsSource(Pod sender) {
        return sender.phase().equals(Pod.PENDING)
                && scene.caches()
                        .get(Claim.KIND, read)
                        .filter(claim -> !claim.metadata().isDeleting() && claim.isWhole())
                        .isEmpty();
    }

    /** Returns whether a pod may have written to the source while this server was receiving it. */
    private boolean isTorn(Pod receiver, Optional<Pod> sender) {
        if (target.annotation(TORN_COPY).equals(receiver.metadata().uid())) {
            return true;
        }
        Stream<Pod> writers = Sources.writersOf(read, scene.caches()).stream()
                .filter(pod -> pod.phase().equals(Pod.RUNNING));
        if (receiver.isFinished()) {
            Instant ended = new PodState(receiver).endedAt();
            return writers.anyMatch(pod -> pod.metadata().creationTimestamp().isBefore(ended));
        }
        return sender.isPresent() && writers.findAny().isPresent();
    }

    /**
     * The cloner ignores SIGTERM and may yet finish, so the claim remembers not to believe this server. The server goes
     * last: it removes a part of a disk only when the stream breaks.
     */
    private Plan startOver(Pod receiver, Optional<Pod> sender) {
        Hold hold = new Hold(
                CdiReasons.CLONE_SOURCE_IN_USE,
                "A pod began to write to the source PVC " + read + ", so the copy starts over");
        Plan plan = Plan.of(scene.freshReport()
                .with(TORN_COPY, receiver.metadata().uid())
                .without(SOURCE_RUNNING_CONDITION)
                .withoutHelper()
                .held(hold));
        Pod next = sender.orElse(receiver);
        return next.metadata().isDeleting() ? plan : plan.deleting(next);
    }

    private static Plan held(Plan plan, Hold hold) {
        return plan.reporting(report -> report.condition(SOURCE_RUNNING_CONDITION, Optional.of(hold)));
    }

    /** Returns the source, if it can be copied now and will fit. */
    @CanIgnoreReturnValue
    private Claim sourceClaim() throws HeldException {
        Claim claim = Sources.claim(read, scene.caches());
        if (!claim.contentType().equals(target.contentType())) {
            throw incompatible("The source holds " + claim.contentType() + " content, and the target asks for "
                    + target.contentType());
        }
        if (claim.spec().isBlock() != target.spec().isBlock()
                && !claim.contentType().equals(Claim.DISK_IMAGE)) {
            throw incompatible("Only a disk image can be cloned between a Block and a Filesystem volume");
        }
        Installation installation = scene.installation();
        Amount needed = installation.usable(claim);
        if (!target.has(PERMISSIVE_CLONE) && needed.compareTo(installation.usable(target)) > 0) {
            throw incompatible("The source holds up to " + needed + " bytes, and the target has room for "
                    + installation.usable(target));
        }
        Sources.requireIdle(read, scene.caches());
        return claim;
    }

    private static HeldException incompatible(String message) {
        return new HeldException(CdiReasons.INCOMPATIBLE_CLAIM, message);
    }

    /** A snapshot cannot be mounted, so it is restored first, in a class of its own driver. */
    private Claim restoredClaim() throws HeldException {
        VolumeSnapshot snapshot = Sources.snapshot(source.key(), scene.caches());
        VolumeSnapshotContent.Spec content = Sources.contentOf(snapshot, scene.caches());
        StorageClass storageClass = scene.caches().list(StorageClass.KIND).stream()
                .filter(candidate -> candidate.provisioner().equals(content.driver()))
                .max(Comparator.comparing(candidate -> candidate.name().equals(target.storageClass())))
                .orElseThrow(
                        () -> incompatible("No storage class has the driver " + content.driver() + " of " + source));
        String targetMode = target.spec().isBlock() ? ClaimSpec.BLOCK : ClaimSpec.FILESYSTEM;
        ClaimSpec spec = ClaimSpec.EMPTY
                .withAccessModes(List.of("ReadWriteOnce"))
                .withStorageClassName(storageClass.name())
                .withVolumeMode(requireNonNullElse(content.sourceVolumeMode(), targetMode))
                .withRequest(snapshot.restoreSize().orElse(target.request()));
        return Claim.of(
                Temporaries.metadata(scene, read),
                Temporaries.filledFrom(spec, VolumeSnapshot.KIND, source.key().name()));
    }

    private JsonObject sourcePod(Claim claim) throws HeldException {
        String name = HelperNames.sourcePod(target);
        Metadata metadata = Metadata.named(read.namespace(), name)
                .withLabel(CdiLabels.CLONE_UNIQUE_ID, name)
                .withLabel(CdiLabels.CLONE_SOURCE_UID, claim.uid())
                .withAnnotation(CREATED_BY_CONTROLLER, "yes")
                .withAnnotation(OWNER_REF, target.key().toString());
        boolean block = claim.spec().isBlock();
        HelperPod pod = new HelperPod(
                        metadata,
                        HelperNames.CLONE_SOURCE,
                        scene.settings().images().cloner(),
                        scene.settings())
                .inheriting(target.metadata())
                .withMetrics()
                .reading(claim, SOURCE_PATH)
                .envFromSecret("CLIENT_KEY", name, "tls.key")
                .envFromSecret("CLIENT_CERT", name, "tls.crt")
                .env("SERVER_CA_CERT", server.trustedBy())
                .env("UPLOAD_URL", server.url())
                .env("OWNER_UID", target.ownerUid())
                .env("PREALLOCATION", Boolean.toString(scene.flag(PREALLOCATION_REQUESTED)))
                .env("VOLUME_MODE", block ? "block" : "filesystem")
                .env("MOUNT_POINT", block ? HelperPod.DEVICE_PATH : SOURCE_PATH)
                .preferablyBeside(target.key().namespace(), CdiLabels.UPLOAD_TARGET, target.uid());
        if (claim.spec().accessModes().stream().noneMatch(mode -> mode.endsWith("Many"))) {
            pod.alwaysBeside(read.namespace(), CdiLabels.CLONE_SOURCE_UID, claim.uid());
        }
        return pod.build(scene.installation());
    }
}
