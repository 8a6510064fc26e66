package io.windlass.kubevirt.core;

import io.windlass.json.Amount;
import io.windlass.json.Codec;
import io.windlass.json.Json;
import io.windlass.json.JsonObject;
import io.windlass.json.JsonView;
import io.windlass.kubevirt.k8s.Fields;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A VMI's status, which virt-api, virt-controller and virt-handler each write a part of. */
public record VmiStatus(JsonObject json) implements JsonView {
    public static final VmiStatus EMPTY = new VmiStatus(JsonObject.EMPTY);

    /** Returns the phase. */
    public VmiPhase phase() {
        return VmiPhase.of(json.string("phase"));
    }

    /** Returns when the VMI first entered this phase. */
    public Optional<Instant> enteredAt(VmiPhase phase) {
        return Transitions.enteredAt(json, phase.toString());
    }

    /** Returns the node that the guest is on; empty before the hand-over to virt-handler. */
    public String nodeName() {
        return json.string("nodeName");
    }

    /** Returns why the VMI is in its phase. */
    public String reason() {
        return json.string("reason");
    }

    /** Returns the node that the guest has been asked to leave. */
    public String evacuationNodeName() {
        return json.string("evacuationNodeName");
    }

    /** Returns the guest's SELinux context, or {@code none} on a node without SELinux. */
    public String selinuxContext() {
        return json.string("selinuxContext");
    }

    /** Returns the user that the launcher runs as. */
    public long runtimeUser() {
        return json.number("runtimeUser", 0);
    }

    /** Returns the image of the current launcher pod. */
    public String launcherImage() {
        return json.string("launcherContainerImageVersion");
    }

    /** Returns the name of the revision of the VM that the VMI was made from. */
    public String revisionName() {
        return json.string("virtualMachineRevisionName");
    }

    /** Returns the node of each of the VMI's pods, by the pod's UID. virt-handler finds the launcher by it. */
    public Map<String, String> activePods() {
        return Fields.strings(json.object("activePods"));
    }

    /** Returns the conditions. */
    public List<VirtCondition> conditions() {
        return Fields.list(json, "conditions", VirtCondition.class);
    }

    /** Returns the condition of this type. */
    public Optional<VirtCondition> condition(String type) {
        JsonObject stored = storedCondition(type);
        return stored.isEmpty() ? Optional.empty() : Optional.of(Codec.decode(stored, VirtCondition.class));
    }

    /** Returns whether the condition of this type is there and true. */
    public boolean is(String conditionType) {
        return storedCondition(conditionType).string("status").equals("True");
    }

    /** Returns whether the condition of this type is there and gives this reason. */
    public boolean hasReason(String conditionType, String reason) {
        return storedCondition(conditionType).string("reason").equals(reason);
    }

    /** Watch filters ask for conditions at every event, so they are decoded only when their times are wanted. */
    private JsonObject storedCondition(String type) {
        for (Json entry : json.array("conditions")) {
            if (entry instanceof JsonObject condition
                    && condition.string("type").equals(type)) {
                return condition;
            }
        }
        return JsonObject.EMPTY;
    }

    /** Returns the state of the latest migration that was handed over. */
    public Optional<MigrationState> migrationState() {
        return Fields.optional(json, "migrationState", MigrationState.class);
    }

    /** Returns a copy in this phase, which notes the time if it is the first in that phase. */
    public VmiStatus withPhase(VmiPhase phase, Instant now) {
        return new VmiStatus(Transitions.enter(json, phase.toString(), now));
    }

    /** Returns a copy with this reason for its phase. */
    public VmiStatus withReason(String reason) {
        return with("reason", reason);
    }

    /** Returns a copy with these conditions. */
    public VmiStatus withConditions(List<VirtCondition> conditions) {
        return new VmiStatus(Fields.setList(json, "conditions", VirtCondition.class, conditions));
    }

    /** Returns a copy with this migration state, or with none. */
    public VmiStatus withMigrationState(@Nullable MigrationState state) {
        return with("migrationState", state);
    }

    /** Returns a copy with this user. Go writes it even when it is zero. */
    public VmiStatus withRuntimeUser(long user) {
        return new VmiStatus(json.with("runtimeUser", user));
    }

    /** Returns the exact chipset that the running guest has; empty before it runs. */
    public String machineType() {
        return json.object("machine").string("type");
    }

    /** Returns what the guest agent reports. */
    public GuestOs guestOs() {
        return Codec.decode(json.object("guestOSInfo"), GuestOs.class);
    }

    /** Returns the TSC frequency that the guest is bound to, in Hz. Zero means that no node reported one. */
    public Optional<Long> tscFrequency() {
        return json.has("topologyHints")
                ? Optional.of(json.object("topologyHints").number("tscFrequency", 0))
                : Optional.empty();
    }

    public Optional<Long> vsockCid() {
        return Fields.optional(json, "VSOCKCID", Long.class);
    }

    /** Returns how many sockets the guest has now. */
    public Optional<Long> currentSockets() {
        return Fields.optional(json.object("currentCPUTopology"), "sockets", Long.class);
    }

    public Memory memory() {
        return Codec.decode(json.object("memory"), Memory.class);
    }

    public List<VolumeStatus> volumes() {
        return Fields.list(json, "volumeStatus", VolumeStatus.class);
    }

    public Optional<VolumeStatus> volume(String name) {
        return volumes().stream().filter(volume -> volume.name().equals(name)).findFirst();
    }

    public List<InterfaceStatus> interfaces() {
        return Fields.list(json, "interfaces", InterfaceStatus.class);
    }

    public Optional<InterfaceStatus> nic(String name) {
        return interfaces().stream().filter(nic -> nic.name().equals(name)).findFirst();
    }

    /** Returns the volumes that the next migration copies. virt-handler empties the list when it has. */
    public List<MigratedVolume> migratedVolumes() {
        return Fields.list(json, "migratedVolumes", MigratedVolume.class);
    }

    public VmiStatus withNodeName(String node) {
        return with("nodeName", node);
    }

    public VmiStatus withQosClass(String qosClass) {
        return with("qosClass", qosClass);
    }

    public VmiStatus withLauncherImage(String image) {
        return with("launcherContainerImageVersion", image);
    }

    public VmiStatus withRevisionName(String name) {
        return with("virtualMachineRevisionName", name);
    }

    public VmiStatus withActivePods(Map<String, String> nodesByPodUid) {
        return with("activePods", nodesByPodUid);
    }

    public VmiStatus withUnixMigrationTransport(boolean usesUnixSockets) {
        return with("migrationTransport", usesUnixSockets ? "Unix" : "");
    }

    public VmiStatus withMemoryOverhead(Amount overhead) {
        return with("memory", json.object("memory").with("memoryOverhead", overhead.toString()));
    }

    public VmiStatus withTscFrequency(long hertz) {
        return new VmiStatus(json.edit("topologyHints", hints -> hints.with("tscFrequency", hertz)));
    }

    public VmiStatus withVsockCid(long cid) {
        return with("VSOCKCID", cid);
    }

    /**
     * Returns a copy with this entry. A changed list is sorted by name, and one that is not changed keeps its order.
     */
    public VmiStatus withVolume(VolumeStatus volume) {
        if (volumes().contains(volume)) {
            return this;
        }
        return with(
                "volumeStatus",
                Stream.concat(withoutVolume(volume.name()).volumes().stream(), Stream.of(volume))
                        .sorted(Comparator.comparing(VolumeStatus::name))
                        .toList());
    }

    public VmiStatus withoutVolume(String name) {
        return with(
                "volumeStatus",
                volumes().stream().filter(volume -> !volume.name().equals(name)).toList());
    }

    public VmiStatus withInterfaces(List<InterfaceStatus> interfaces) {
        return with("interfaces", interfaces);
    }

    public VmiStatus withMigratedVolumes(List<MigratedVolume> volumes) {
        return with("migratedVolumes", volumes);
    }

    /** The guest's memory: at its boot, now, and as virt-handler last asked for it; and the pod's on top of that. */
    public record Memory(
            @Nullable Amount guestAtBoot,
            @Nullable Amount guestCurrent,
            @Nullable Amount guestRequested,
            @Nullable Amount memoryOverhead) {}

    /** The guest's operating system. */
    public record GuestOs(
            @Nullable String name,
            @Nullable String versionId,
            @Nullable String kernelRelease,
            @Nullable String machine) {}

    private VmiStatus with(String field, @Nullable Object value) {
        return new VmiStatus(Fields.set(json, field, value));
    }
}
