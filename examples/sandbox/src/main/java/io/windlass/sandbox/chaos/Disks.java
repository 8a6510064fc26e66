package io.windlass.sandbox.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.windlass.json.JsonObject;
import io.windlass.sandbox.acceptance.Examples;
import io.windlass.sandbox.standin.StandIn;

/** What a user does with DataVolumes. */
record Disks(User user) {
    /** Imports a disk, clones it through a snapshot or over the network, and deletes both. */
    void importAndClone(String name) {
        boolean snapshots = user.choose(2) == 0;
        Stored original = importDisk(name, snapshots);
        user.rest();
        JsonObject claim = JsonObject.EMPTY.with("namespace", User.NAMESPACE).with("name", name);
        Stored clone = fill(name + "-clone", JsonObject.EMPTY.with("pvc", claim), snapshots);
        user.got("clones");
        user.rest();
        user.delete(clone);
        user.delete(original);
    }

    Stored importDisk(String name, boolean snapshots) {
        // A URL of its own, so that data which ends up in the wrong volume shows.
        JsonObject http = JsonObject.EMPTY.with("url", Examples.DISK_URL + "?" + name);
        Stored disk = fill(name, JsonObject.EMPTY.with("http", http), snapshots);
        user.got("imports");
        return disk;
    }

    /** Uploads a disk, and deletes it. */
    void upload(String name) {
        Stored disk = user.create(Sort.DISK, name, Examples.manifest("upload"));
        user.await(disk, "be ready for an upload", (now, cluster) -> now.phase().equals("UploadReady"));
        user.upload(disk, imageFor(disk));
        user.awaitSuccess(disk);
        user.got("uploads");
        user.rest();
        user.delete(disk);
    }

    /** Each upload has an image of its own, so that data which ends up in the wrong volume shows. */
    static byte[] imageFor(Stored disk) {
        return disk.uid().getBytes(UTF_8);
    }

    private Stored fill(String name, JsonObject source, boolean snapshots) {
        JsonObject manifest = Examples.manifest("import")
                .edit(
                        "spec",
                        spec -> spec.with("source", source)
                                .edit(
                                        "storage",
                                        it -> snapshots ? it.with("storageClassName", StandIn.SNAPSHOT_CLASS) : it));
        Stored disk = user.create(Sort.DISK, name, manifest);
        user.awaitSuccess(disk);
        return disk;
    }

    /** Returns a VM whose disk is imported before its first start, and goes with it. */
    static JsonObject vmWithDisk(String name) {
        return JsonObject.parse(
                Examples.manifest("machine-with-disk").toString().replace("keeper", name));
    }
}
