package io.windlass.sandbox.chaos;

import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import io.windlass.json.Yaml;
import io.windlass.sandbox.acceptance.Examples;
import java.util.List;
import java.util.Optional;

/** What a user does with disks while a guest runs. {@link AskedDeletions} judges the attachment pods. */
record Hotplugs(User user) {
    private static final JsonObject DISK =
            Yaml.objects("{name: extra, disk: {bus: scsi}}").get(0);

    /** Plugs an imported disk into a running VM and unplugs it, twice. */
    void plugAndUnplug(String name) {
        Stored disk = new Disks(user).importDisk(name + "-extra", false);
        JsonObject manifest = Examples.manifest("machine");
        Stored vm = new Guests(user).start(name, manifest);
        JsonObject bare = manifest.object("spec", "template", "spec");
        for (int i = 0; i < 2; i++) {
            setTemplate(vm, withDisk(bare, disk));
            user.await(
                    vm,
                    "have its extra disk",
                    (now, cluster) -> phaseOfDisk(now, cluster).equals(Optional.of("Ready")));
            user.got("disks plugged");
            user.rest();
            setTemplate(vm, bare);
            user.await(
                    vm,
                    "lose its extra disk",
                    (now, cluster) -> phaseOfDisk(now, cluster).isEmpty());
        }
        user.delete(vm);
        user.delete(disk);
    }

    private void setTemplate(Stored vm, JsonObject spec) {
        user.setSpec(vm, JsonObject.EMPTY.edit("template", template -> template.with("spec", spec)));
    }

    private static JsonObject withDisk(JsonObject spec, Stored disk) {
        JsonObject source = JsonObject.EMPTY.with("name", disk.key().name()).with("hotpluggable", true);
        JsonObject volume = JsonObject.EMPTY.with("name", DISK.string("name")).with("dataVolume", source);
        JsonArray disks = spec.object("domain", "devices").array("disks").plus(DISK);
        return spec.with("volumes", spec.array("volumes").plus(volume))
                .edit("domain", domain -> domain.edit("devices", devices -> devices.with("disks", disks)));
    }

    private static Optional<String> phaseOfDisk(Stored vm, Cluster cluster) {
        return cluster
                .get(Sort.VMI, vm.key())
                .map(vmi -> vmi.status().array("volumeStatus").objects())
                .orElse(List.of())
                .stream()
                .filter(volume -> volume.string("name").equals(DISK.string("name")))
                .map(volume -> volume.string("phase"))
                .findFirst();
    }
}
