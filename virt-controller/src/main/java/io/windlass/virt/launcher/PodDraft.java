package io.windlass.virt.launcher;

import io.windlass.json.JsonObject;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What the parts have added to a pod so far. Two parts that need the very same volume or mount get one. */
final class PodDraft {
    final Set<JsonObject> volumes = new LinkedHashSet<>();
    final List<JsonObject> initContainers = new ArrayList<>();
    final List<JsonObject> sideContainers = new ArrayList<>();
    final Set<JsonObject> computeMounts = new LinkedHashSet<>();
    final List<JsonObject> computeDevices = new ArrayList<>();
    /** The mounts that another node can have too, which a migration must not copy. */
    final List<String> sharedPaths = new ArrayList<>();

    static JsonObject mount(String volume, String path) {
        return Tree.of("mountPath", path).with("name", volume);
    }

    static JsonObject readOnlyMount(String volume, String path) {
        return mount(volume, path).with("readOnly", true);
    }

    void addVolume(String name, String type, JsonObject source) {
        volumes.add(Tree.of("name", name).with(type, source));
    }

    void addSecret(String name, String secretName) {
        addVolume(name, "secret", Tree.of("secretName", secretName));
    }

    void addEmptyDir(String name) {
        addVolume(name, "emptyDir", JsonObject.EMPTY);
    }

    /** Adds an empty directory to the compute container. */
    void addDirectory(String name, String path) {
        addEmptyDir(name);
        computeMounts.add(mount(name, path));
    }

    /** Adds an empty directory in which the compute container sees what virt-handler mounts later. */
    void addMountPoint(String name, String path) {
        addEmptyDir(name);
        computeMounts.add(mount(name, path).with("mountPropagation", "HostToContainer"));
    }
}
