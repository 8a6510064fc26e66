package io.windlass.sandbox.standin;

import io.windlass.json.JsonObject;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/** A stored pod. */
record Pod(JsonObject json) {
    Metadata metadata() {
        return Metadata.of(json);
    }

    JsonObject spec() {
        return json.object("spec");
    }

    JsonObject status() {
        return json.object("status");
    }

    String node() {
        return spec().string("nodeName");
    }

    boolean isRunning() {
        return status().string("phase").equals("Running");
    }

    boolean isFinished() {
        return status().string("phase").matches("Succeeded|Failed");
    }

    /** Returns how its first container ended, if that has been reported. */
    Optional<Run> exit() {
        return status().array("containerStatuses").objects().stream()
                .limit(1)
                .map(container -> container.object("state", "terminated"))
                .filter(ending -> !ending.isEmpty())
                .<Run>map(ending -> new Run.Completed(ending.string("message")))
                .findFirst();
    }

    boolean isLauncher() {
        return metadata().label("kubevirt.io").orElse("").equals("virt-launcher");
    }

    Duration age(Instant now) {
        return Duration.between(Instant.parse(status().string("startTime")), now);
    }

    JsonObject container() {
        return spec().array("containers").objects().get(0);
    }

    /** Returns the first container's variable, if it is given as a plain value, or the empty string. */
    String variable(String name) {
        return Trees.entry(container().array("env"), "name", name)
                .map(entry -> entry.string("value"))
                .orElse("");
    }

    Optional<ObjectKey> claim(String volumeName) {
        return Trees.entry(spec().array("volumes"), "name", volumeName)
                .map(volume -> volume.object("persistentVolumeClaim").string("claimName"))
                .filter(name -> !name.isEmpty())
                .map(metadata().key()::sibling);
    }

    /** Returns the secrets that it cannot start without. */
    Stream<ObjectKey> requiredSecrets() {
        return required("secret", "secretName", "secretKeyRef");
    }

    Stream<ObjectKey> requiredConfigMaps() {
        return required("configMap", "name", "configMapKeyRef");
    }

    private Stream<ObjectKey> required(String volumeSource, String nameField, String variableSource) {
        Stream<JsonObject> mounted = spec().array("volumes").objects().stream()
                .map(volume -> volume.object(volumeSource))
                .map(source -> source.with("name", source.string(nameField)));
        Stream<JsonObject> read = container().array("env").objects().stream()
                .map(variable -> variable.object("valueFrom", variableSource));
        return Stream.concat(mounted, read)
                .filter(source ->
                        !source.isTrue("optional") && !source.string("name").isEmpty())
                .map(source -> metadata().key().sibling(source.string("name")))
                .distinct();
    }
}
