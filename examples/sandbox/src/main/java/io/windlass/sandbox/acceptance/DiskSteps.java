package io.windlass.sandbox.acceptance;

import static io.windlass.sandbox.acceptance.Subject.DISK;
import static io.windlass.sandbox.acceptance.Subject.VM;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import java.io.IOException;
import java.util.Arrays;

/** The steps that need CDI. */
record DiskSteps(Trial trial) {
    private static final int IMAGE_BYTES = 1 << 20;

    void importDisk() {
        fill(manifest("import"));
    }

    void upload() {
        JsonObject waiting =
                trial.follow(DISK, trial.ensure(DISK.kind(), manifest("upload")), Subject.inPhase("UploadReady"));
        byte[] image = new byte[IMAGE_BYTES];
        Arrays.fill(image, (byte) 'w');
        AcceptanceOptions options = trial.options();
        Uploader.Proxy proxy = new Uploader.Proxy(options.uploadProxy, options.insecureUpload, options.cdiNamespace);
        try {
            new Uploader(trial.client(), proxy, options.timeout).send(ObjectKey.of(waiting), image);
        } catch (IOException e) {
            throw new StepFailure(e.getMessage() + "; see --upload-proxy and --insecure-upload", e);
        }
        trial.say("a raw image of 1 MiB is sent to the upload proxy");
        trial.follow(DISK, waiting, Subject.inPhase("Succeeded"));
    }

    void cloneAcrossNamespaces() {
        JsonObject source = fill(manifest("import"));
        String elsewhere = trial.newNamespace();
        startFrom(cloneOf(source, manifest("clone").edit("metadata", it -> it.with("namespace", elsewhere))));
    }

    void cloneThroughSnapshot() {
        JsonObject source = fill(snapshottable(manifest("import"), "snapshot-source"));
        JsonObject clone = cloneOf(source, snapshottable(manifest("clone"), "snapshot-twin"));
        StepFailure.unless(cloneType(clone).equals("snapshot"), "the disk was not cloned through a snapshot");
        startFrom(clone);
    }

    void startFromTemplate() {
        JsonObject vm = trial.ensure(VM.kind(), manifest("machine-with-disk"));
        JsonObject template =
                vm.object("spec").array("dataVolumeTemplates").objects().get(0);
        ObjectKey disk = ObjectKey.of(vm).sibling(ObjectKey.of(template).name());
        JsonObject made =
                trial.await("the VM's DataVolume", () -> trial.client().get(DISK.kind(), disk));
        trial.follow(DISK, made, Subject.inPhase("Succeeded"));
        trial.follow(VM, vm, GuestSteps.showing("Running"));
    }

    private JsonObject manifest(String name) {
        return Examples.manifest(name, trial.options());
    }

    private JsonObject snapshottable(JsonObject disk, String name) {
        return disk.edit("metadata", metadata -> metadata.with("name", name))
                .edit(
                        "spec",
                        spec -> spec.edit("storage", it -> it.with("storageClassName", trial.options().snapshotClass)));
    }

    @CanIgnoreReturnValue
    private JsonObject fill(JsonObject disk) {
        return trial.follow(DISK, trial.ensure(DISK.kind(), disk), Subject.inPhase("Succeeded"));
    }

    private JsonObject cloneOf(JsonObject source, JsonObject target) {
        ObjectKey key = ObjectKey.of(source);
        JsonObject claim = JsonObject.EMPTY.with("namespace", key.namespace()).with("name", key.name());
        JsonObject clone = fill(target.edit("spec", spec -> spec.edit("source", it -> it.with("pvc", claim))));
        trial.say(DISK.name(clone) + " was cloned by " + cloneType(clone));
        return clone;
    }

    private static String cloneType(JsonObject disk) {
        return Metadata.of(disk).annotation("cdi.kubevirt.io/cloneType").orElse("a method that it does not name");
    }

    private void startFrom(JsonObject disk) {
        ObjectKey key = ObjectKey.of(disk);
        JsonObject volume =
                JsonObject.EMPTY.with("name", "system").edit("dataVolume", it -> it.with("name", key.name()));
        JsonObject vmi = manifest("instance")
                .with("metadata", Metadata.named(key.namespace(), key.name()).json())
                .edit("spec", spec -> spec.with("volumes", JsonArray.of(volume)).with("evictionStrategy", "None"));
        new GuestSteps(trial).start(vmi);
        trial.client().delete(Subject.VMI.kind(), key);
    }
}
