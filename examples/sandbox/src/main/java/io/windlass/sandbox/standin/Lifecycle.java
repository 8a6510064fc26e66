package io.windlass.sandbox.standin;

import static io.windlass.sandbox.standin.RawKinds.MACHINE;
import static io.windlass.sandbox.standin.RawKinds.MIGRATION;
import static io.windlass.sandbox.standin.RawKinds.VMI;

import io.windlass.client.Client;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import io.windlass.resource.Kind;
import io.windlass.resource.ObjectKey;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Plays the part of {@code subresources.kubevirt.io} that virtctl's start, stop, restart, migrate and pause call. */
record Lifecycle(Client client) {
    static final List<String> SUBRESOURCES = List.of(
            "virtualmachines/start",
            "virtualmachines/stop",
            "virtualmachines/restart",
            "virtualmachines/migrate",
            "virtualmachineinstances/pause",
            "virtualmachineinstances/unpause");

    private static final JsonObject START = Trees.strings("action", "Start");

    void call(String subresource, ObjectKey key) {
        Kind<JsonObject> kind = subresource.startsWith("virtualmachines/") ? MACHINE : VMI;
        Denial.unless(client.get(kind, key).isPresent(), 404, kind + " " + key + " does not exist");
        Optional<Instance> live = client.get(VMI, key).map(Instance::new).filter(found -> !found.isFinal());
        boolean starts = subresource.equals("virtualmachines/start");
        Denial.unless(live.isPresent() != starts, 409, key + (starts ? " is already running" : " is not running"));
        JsonObject stop = Trees.strings(
                "action", "Stop", "uid", live.map(it -> it.metadata().uid()).orElse(""));
        switch (subresource) {
            case "virtualmachines/start" -> client.update(MACHINE, key, machine -> switched(machine, true, START));
            case "virtualmachines/stop" -> client.update(MACHINE, key, machine -> switched(machine, false, stop));
            case "virtualmachines/restart" -> client.update(MACHINE, key, machine -> requesting(machine, stop, START));
            case "virtualmachines/migrate" -> client.create(MIGRATION, migrationOf(key));
            case "virtualmachineinstances/pause" -> client.update(VMI, key, stored -> paused(stored, true));
            case "virtualmachineinstances/unpause" -> client.update(VMI, key, stored -> paused(stored, false));
            default -> throw new Denial(404, subresource + " needs a real guest");
        }
    }

    private static JsonObject switched(JsonObject machine, boolean on, JsonObject request) {
        if (machine.object("spec").string("runStrategy").matches("Manual|RerunOnFailure")) {
            return requesting(machine, request);
        }
        return machine.edit(
                "spec",
                spec -> spec.has("running")
                        ? spec.with("running", on)
                        : spec.with("runStrategy", on ? "Always" : "Halted"));
    }

    private static JsonObject requesting(JsonObject machine, JsonObject... requests) {
        Denial.unless(
                machine.object("status").array("stateChangeRequests").isEmpty(), 409, "another request is under way");
        return machine.edit("status", status -> status.with("stateChangeRequests", JsonArray.of(requests)));
    }

    private static JsonObject migrationOf(ObjectKey instance) {
        JsonObject metadata = Trees.strings("namespace", instance.namespace(), "generateName", "kubevirt-migrate-vm-");
        return JsonObject.EMPTY.with("metadata", metadata).with("spec", Trees.strings("vmiName", instance.name()));
    }

    private static JsonObject paused(JsonObject stored, boolean pause) {
        Instance instance = new Instance(stored);
        Denial.unless(instance.phase().equals("Running"), 409, "the guest is not running");
        Denial.unless(
                Trees.holds(instance.status(), "Paused") != pause, 409, pause ? "it is paused" : "it is not paused");
        return (pause
                        ? instance.paused(Instant.now())
                        : instance.editStatus(it -> Trees.withoutCondition(it, "Paused")))
                .json();
    }
}
