package io.windlass.cdi.volume;

import static io.windlass.kubevirt.cdi.CdiAnnotations.DEFAULT_CLASS;
import static io.windlass.kubevirt.cdi.CdiAnnotations.DEFAULT_VIRT_CLASS;
import static io.windlass.kubevirt.cdi.CdiAnnotations.OWNED_BY_VOLUME;

import io.windlass.cache.Index;
import io.windlass.cdi.cluster.HelperNames;
import io.windlass.cdi.cluster.Pod;
import io.windlass.cdi.cluster.StorageClass;
import io.windlass.controller.Caches;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.cdi.VolumeSource;
import io.windlass.resource.ObjectKey;
import java.util.List;
import java.util.stream.Stream;

/** Which volumes care about a change to another object. */
final class VolumeWakers {
    private static final String ANY = "any";

    /** Volumes that have no bound claim: all under {@link #ANY}, and clones under the key of what they name too. */
    static final Index<JsonObject> WAITING = new Index<>(DataVolume.KIND.raw(), "waiting", VolumeWakers::awaited);

    private VolumeWakers() {}

    private static List<String> awaited(JsonObject volume) {
        boolean bound = volume.object("status").array("conditions").objects().stream()
                .anyMatch(condition -> condition.string("type").equals(DataVolume.BOUND)
                        && condition.string("status").equals("True"));
        if (bound) {
            return List.of();
        }
        JsonObject spec = volume.object("spec");
        Stream<String> named = Stream.of(
                        spec.object("source", "pvc"), spec.object("source", "snapshot"), spec.object("sourceRef"))
                .filter(reference -> !reference.isEmpty())
                .map(reference -> new VolumeSource.Reference(reference.string("namespace"), reference.string("name")))
                .map(reference ->
                        reference.key(ObjectKey.of(volume).namespace()).toString());
        return Stream.concat(Stream.of(ANY), named).toList();
    }

    static List<ObjectKey> ofClaim(JsonObject claim, Caches caches) {
        ObjectKey key = ObjectKey.of(claim);
        return Stream.concat(
                        caches.get(DataVolume.KIND.raw(), key).map(ObjectKey::of).stream(),
                        naming(key, caches).stream())
                .toList();
    }

    /** Other pods matter only while a volume waits to measure its source, which a timer covers. */
    static List<ObjectKey> ofPod(Pod pod, Caches caches) {
        if (!pod.component().equals(HelperNames.SIZE_DETECTION)) {
            return List.of();
        }
        return Stream.concat(
                        pod.metadata().annotation(OWNED_BY_VOLUME).map(ObjectKey::parse).stream(),
                        pod.claims().stream().flatMap(source -> naming(source, caches).stream()))
                .toList();
    }

    static List<ObjectKey> naming(ObjectKey source, Caches caches) {
        return waitingFor(source.toString(), caches);
    }

    static List<ObjectKey> all(Caches caches) {
        return waitingFor(ANY, caches);
    }

    /** Counts the waiting volumes that name no class, while no class is a default. */
    static long awaitingDefaultClass(Caches caches) {
        if (caches.list(StorageClass.KIND).stream()
                .anyMatch(found -> found.isMarked(DEFAULT_CLASS) || found.isMarked(DEFAULT_VIRT_CLASS))) {
            return 0;
        }
        return caches.byIndex(WAITING, ANY).stream()
                .map(volume -> volume.object("spec"))
                .filter(spec -> !spec.object("pvc").has("storageClassName")
                        && !spec.object("storage").has("storageClassName"))
                .count();
    }

    private static List<ObjectKey> waitingFor(String value, Caches caches) {
        return caches.byIndex(WAITING, value).stream().map(ObjectKey::of).toList();
    }
}
