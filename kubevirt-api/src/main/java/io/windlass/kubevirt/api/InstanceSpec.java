package io.windlass.kubevirt.api;

import io.windlass.json.JsonObject;
import io.windlass.json.JsonView;
import java.util.ArrayList;
import java.util.List;

/** What a guest is made of, exactly as it is stored. */
public record InstanceSpec(JsonObject json) implements JsonView {
    public static final InstanceSpec EMPTY = new InstanceSpec(JsonObject.EMPTY);

    /** Returns the claims that the volumes name, directly or as a DataVolume, in the order of the volumes. */
    public List<ClaimUse> claims() {
        List<ClaimUse> claims = new ArrayList<>();
        for (JsonObject volume : json.array("volumes").objects()) {
            String name = volume.string("name");
            if (volume.has("dataVolume")) {
                claims.add(new ClaimUse(name, volume.object("dataVolume").string("name"), true));
            } else if (volume.has("persistentVolumeClaim")) {
                claims.add(new ClaimUse(
                        name, volume.object("persistentVolumeClaim").string("claimName"), false));
            }
        }
        return List.copyOf(claims);
    }

    /** Returns the names of all volumes, in order. */
    public List<String> volumeNames() {
        return json.array("volumes").objects().stream()
                .map(volume -> volume.string("name"))
                .toList();
    }

    /** Returns what an eviction does to the guest; empty if the cluster's setting decides. */
    public String evictionStrategy() {
        return json.string("evictionStrategy");
    }

    /** Returns whether each virtual CPU is to have a host CPU to itself. */
    public boolean hasDedicatedCpus() {
        return json.object("domain", "cpu").isTrue("dedicatedCpuPlacement");
    }

    /**
     * A volume that is backed by a claim.
     *
     * @param viaDataVolume whether the volume names a DataVolume, whose claim has the same name
     */
    public record ClaimUse(String volumeName, String claimName, boolean viaDataVolume) {}
}
