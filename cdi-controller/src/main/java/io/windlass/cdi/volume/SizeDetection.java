package io.windlass.cdi.volume;

import static io.windlass.kubevirt.cdi.CdiAnnotations.OWNED_BY_VOLUME;
import static io.windlass.kubevirt.cdi.CdiAnnotations.SOURCE_CAPACITY;
import static io.windlass.kubevirt.cdi.CdiAnnotations.VIRTUAL_SIZE;

import com.google.common.primitives.Longs;
import io.windlass.cache.Index;
import io.windlass.cdi.cluster.Claim;
import io.windlass.cdi.cluster.HeldException;
import io.windlass.cdi.cluster.HelperNames;
import io.windlass.cdi.cluster.HelperPod;
import io.windlass.cdi.cluster.Hold;
import io.windlass.cdi.cluster.Pod;
import io.windlass.cdi.cluster.PodState;
import io.windlass.cdi.cluster.Sources;
import io.windlass.cdi.cluster.Warning;
import io.windlass.controller.Caches;
import io.windlass.json.Amount;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.cdi.CdiReasons;
import io.windlass.resource.Metadata;
import java.util.List;
import java.util.Optional;

/**
 * Finds the size of the disk image in a Filesystem claim, with a pod that mounts it read-only. Clones of one source
 * share the pod, and the volume that made it deletes it.
 */
final class SizeDetection {
    /** By the key of the volume that made it. */
    static final Index<Pod> BY_VOLUME = Index.by(
            Pod.KIND,
            "volume",
            pod -> pod.component().equals(HelperNames.SIZE_DETECTION)
                    ? pod.metadata().annotation(OWNED_BY_VOLUME).orElse("")
                    : "");

    private SizeDetection() {}

    /** Returns the size if it is known, from the pod or from what upstream's controller has noted on the source. */
    static Optional<Amount> known(Claim source, Caches caches) {
        Optional<String> noted = Optional.of(source.annotation(VIRTUAL_SIZE))
                .filter(size -> source.annotation(SOURCE_CAPACITY)
                        .equals(source.capacity().toString()));
        return noted.flatMap(SizeDetection::bytes)
                .or(() -> podOf(source, caches)
                        .filter(pod -> pod.component().equals(HelperNames.SIZE_DETECTION)
                                && pod.phase().equals(Pod.SUCCEEDED))
                        .flatMap(pod -> new PodState(pod).lastWords())
                        .flatMap(SizeDetection::bytes));
    }

    /** Returns the step towards knowing it. */
    static Step measure(Claim source, VolumeScene scene) throws HeldException {
        Sources.requireIdle(source.key(), scene.caches());
        Pod pod = podOf(source, scene.caches()).orElse(null);
        if (pod == null) {
            return new Step.CreatePod(pod(source, scene));
        }
        PodState state = new PodState(pod);
        boolean spent = pod.isFinished()
                && !pod.metadata().isDeleting()
                && !scene.now().isBefore(state.endedAt().plus(Hold.RECHECK));
        if (spent && pod.component().equals(HelperNames.SIZE_DETECTION)) {
            return new Step.DeletePod(pod);
        }
        return new Step.Wait(state.hold(Warning.latestAbout(pod.metadata(), scene.caches()))
                .filter(Hold::isTrouble)
                .map(hold -> new Hold(hold.reason(), "Cannot measure the source: " + hold.message()))
                .orElse(new Hold(
                        CdiReasons.SIZE_DETECTION,
                        "Waiting for pod " + pod.metadata().key() + " to measure the source")));
    }

    private static Optional<Amount> bytes(String text) {
        return Optional.ofNullable(Longs.tryParse(text))
                .filter(size -> size > 0)
                .map(Amount::ofBytes);
    }

    private static Optional<Pod> podOf(Claim source, Caches caches) {
        return caches.get(Pod.KIND, source.key().sibling(HelperNames.sizeDetection(source)));
    }

    private static JsonObject pod(Claim source, VolumeScene scene) throws HeldException {
        Metadata volume = scene.volume().metadata();
        Metadata metadata = Metadata.named(source.key().namespace(), HelperNames.sizeDetection(source))
                .withAnnotation(OWNED_BY_VOLUME, volume.key().toString());
        HelperPod pod = new HelperPod(
                        metadata,
                        HelperNames.SIZE_DETECTION,
                        scene.settings().images().importer(),
                        scene.settings())
                .inheriting(volume)
                .reading(source, HelperPod.DATA_PATH);
        pod.main()
                .command(List.of("/usr/bin/cdi-image-size-detection"))
                .args(List.of("-image-path", HelperPod.DATA_PATH + "/disk.img"));
        return pod.build(scene.installation());
    }
}
