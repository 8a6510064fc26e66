package io.windlass.kubevirt.k8s;

import com.google.common.collect.Lists;
import io.windlass.json.Amount;
import io.windlass.json.Codec;
import io.windlass.json.JsonObject;
import io.windlass.json.JsonView;
import io.windlass.kubevirt.core.VirtCondition;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A view of a pod. A field that the daemon's pod cache trims reads as empty. */
public record Pod(JsonObject json) implements JsonView {
    public static final Kind<Pod> KIND = Kinds.POD.as(Pod.class);

    public static final String PENDING = "Pending";
    public static final String RUNNING = "Running";
    public static final String SUCCEEDED = "Succeeded";
    public static final String FAILED = "Failed";

    public Metadata metadata() {
        return Metadata.of(json);
    }

    public String name() {
        return metadata().name();
    }

    /** Returns the node; empty until the pod is scheduled. */
    public String nodeName() {
        return json.object("spec").string("nodeName");
    }

    public Map<String, String> nodeSelector() {
        return Fields.strings(json.object("spec", "nodeSelector"));
    }

    public String phase() {
        String phase = status().string("phase");
        return phase.isEmpty() ? PENDING : phase;
    }

    /** Returns whether all of its containers have ended for good. */
    public boolean isFinished() {
        return phase().equals(SUCCEEDED) || phase().equals(FAILED);
    }

    /** Returns why the kubelet gave it its phase, such as {@code Evicted}. */
    public String reason() {
        return status().string("reason");
    }

    public String message() {
        return status().string("message");
    }

    public String ip() {
        return status().string("podIP");
    }

    public String qosClass() {
        return status().string("qosClass");
    }

    public List<VirtCondition> conditions() {
        return Fields.list(status(), "conditions", VirtCondition.class);
    }

    public Optional<VirtCondition> condition(String type) {
        for (JsonObject condition : status().array("conditions").objects()) {
            if (condition.string("type").equals(type)) {
                return Optional.of(Codec.decode(condition, VirtCondition.class));
            }
        }
        return Optional.empty();
    }

    public Pod withConditions(List<VirtCondition> conditions) {
        return new Pod(json.with("status", Fields.setList(status(), "conditions", VirtCondition.class, conditions)));
    }

    public List<Container> containers() {
        return containersIn("containers").toList();
    }

    /** Returns the containers, init containers and ephemeral containers. */
    public List<Container> allContainers() {
        return Stream.of("containers", "initContainers", "ephemeralContainers")
                .flatMap(this::containersIn)
                .toList();
    }

    public List<ContainerStatus> containerStatuses() {
        return statusesIn("containerStatuses");
    }

    public List<ContainerStatus> initContainerStatuses() {
        return statusesIn("initContainerStatuses");
    }

    public List<Volume> volumes() {
        return Lists.transform(json.object("spec").array("volumes").objects(), Volume::new);
    }

    /** Returns the names of the PVCs among its volumes. */
    public List<String> pvcNames() {
        return volumes().stream()
                .map(Volume::pvcName)
                .filter(name -> !name.isEmpty())
                .toList();
    }

    /**
     * Returns whether it can write to the PVC. A volume that no container mounts counts as written, since virt-handler
     * hot-plugs such volumes into guests.
     */
    public boolean mayWriteTo(String pvcName) {
        return volumes().stream()
                .filter(volume -> volume.pvcName().equals(pvcName) && !volume.isReadOnly())
                .map(volume -> allContainers().stream()
                        .flatMap(container -> container.uses(volume.name()))
                        .toList())
                .anyMatch(uses -> uses.isEmpty() || uses.stream().anyMatch(use -> !use.isTrue("readOnly")));
    }

    private JsonObject status() {
        return json.object("status");
    }

    private Stream<Container> containersIn(String field) {
        return json.object("spec").array(field).objects().stream().map(Container::new);
    }

    private List<ContainerStatus> statusesIn(String field) {
        return Lists.transform(status().array(field).objects(), ContainerStatus::new);
    }

    /** One of a pod's volumes. */
    public record Volume(JsonObject json) implements JsonView {
        public String name() {
            return json.string("name");
        }

        /** Returns its PVC; empty if it is another kind of volume. */
        public String pvcName() {
            return json.object("persistentVolumeClaim").string("claimName");
        }

        public boolean isReadOnly() {
            return json.object("persistentVolumeClaim").isTrue("readOnly");
        }
    }

    /** One of a pod's containers. */
    public record Container(JsonObject json) implements JsonView {
        public String name() {
            return json.string("name");
        }

        public String image() {
            return json.string("image");
        }

        /** Returns the value that the container's spec gives a variable. */
        public Optional<String> env(String name) {
            return named("env", name).map(variable -> variable.string("value")).findFirst();
        }

        public Optional<Integer> port(String name) {
            return named("ports", name)
                    .map(port -> (int) port.number("containerPort", 0))
                    .findFirst();
        }

        public Optional<Amount> request(String resource) {
            return Fields.optional(json.object("resources", "requests"), resource, Amount.class);
        }

        public Optional<Amount> limit(String resource) {
            return Fields.optional(json.object("resources", "limits"), resource, Amount.class);
        }

        private Stream<JsonObject> uses(String volume) {
            return Stream.concat(named("volumeMounts", volume), named("volumeDevices", volume));
        }

        private Stream<JsonObject> named(String list, String name) {
            return json.array(list).objects().stream()
                    .filter(entry -> entry.string("name").equals(name));
        }
    }
}
