package io.windlass.virt.workloads;

import io.windlass.client.ApiException;
import io.windlass.client.Client;
import io.windlass.client.Patch;
import io.windlass.client.Request;
import io.windlass.client.UnknownOutcomeException;
import io.windlass.controller.Context;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.core.VirtFinalizers;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.k8s.Pod;
import io.windlass.kubevirt.snapshot.VmManifest;
import io.windlass.patch.Patches;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.time.Durations;
import io.windlass.virt.snapshot.VirtApi;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** Stand-ins for virt-api's actions, for guests with an agent, and for the kubelet of exporter pods. No guest runs. */
final class StandInGuests implements VirtApi {
    /** On a VMI: its guest has no agent. */
    static final String NO_AGENT = "stand-in/no-agent";

    final List<String> calls = new CopyOnWriteArrayList<>();

    /** By action, what virt-api answers with a 500. A freeze that fails still freezes. */
    final Map<String, String> errors = new ConcurrentHashMap<>();

    volatile boolean boots = true;
    volatile BiConsumer<String, Runnable> faults = (description, effect) -> effect.run();

    private final Client admin;
    private final Supplier<Instant> clock;
    private final Map<ObjectKey, Instant> frozenUntil = new ConcurrentHashMap<>();

    StandInGuests(Client admin, Supplier<Instant> clock) {
        this.admin = admin;
        this.clock = clock;
    }

    boolean isFrozen() {
        return frozenUntil.values().stream().anyMatch(clock.get()::isBefore);
    }

    @Override
    public void send(Context<?> context, Request request) {
        context.requireLeading();
        String action = request.subresource();
        try {
            faults.accept(action, () -> {
                calls.add(action);
                if (action.equals("freeze")) {
                    Duration limit = Durations.parse(((JsonObject) request.body()).string("unfreezeTimeout"));
                    frozenUntil.put(
                            request.key(),
                            limit.isZero() ? Instant.MAX : clock.get().plus(limit));
                } else if (action.equals("stop")) {
                    admin.patch(VmManifest.KIND, request.key(), Patch.merge(Lab.yaml("spec: {runStrategy: Halted}")));
                } else if (!errors.containsKey(action)) {
                    frozenUntil.remove(request.key());
                }
            });
        } catch (UncheckedIOException e) {
            throw new UnknownOutcomeException(request, "no answer", e);
        }
        if (errors.containsKey(action)) {
            throw ApiException.of(request, JsonObject.EMPTY.with("code", 500).with("message", errors.get(action)));
        }
    }

    void register(Manager manager) {
        Kind<JsonObject> vmis = VirtualMachineInstance.KIND.raw();
        manager.controller(vmis)
                .named("stand-in-handler")
                .watches(VmManifest.KIND.raw(), (vm, caches) -> List.of(ObjectKey.of(vm)))
                .wakesOnlyFor(VmManifest.KIND, vm -> vm.metadata().uid())
                .whenDeleting((vmi, context) -> {
                    context.update(stored -> stored.edit(
                            "status",
                            status -> status.with("phase", "Succeeded").without("conditions")));
                    // As the VMI controller does for a VMI whose create has landed after its VM had gone.
                    if (context.client()
                            .get(VmManifest.KIND, context.key())
                            .filter(vm -> Metadata.of(vmi).isControlledBy(vm.metadata()))
                            .isEmpty()) {
                        context.updateMetadata(vmis, vmi, metadata -> metadata.withoutFinalizer(VirtFinalizers.VM));
                    }
                    return Result.done();
                })
                .reconcile((vmi, context) -> {
                    if (!boots) {
                        return Result.after(Duration.ofSeconds(1));
                    }
                    if (!vmi.object("status").has("conditions")) {
                        String agent = Metadata.of(vmi).annotation(NO_AGENT).isEmpty()
                                ? ", {type: AgentConnected, status: 'True'}"
                                : "";
                        JsonObject running = Lab.yaml(
                                "{phase: Running, phaseTransitionTimestamps: [{phase: Running, phaseTransitionTimestamp: '%s'}], conditions: [{type: Ready, status: 'True'}%s]}"
                                        .formatted(context.now().truncatedTo(ChronoUnit.SECONDS), agent));
                        context.update(stored -> stored.edit("status", status -> Patches.merge(status, running)));
                    }
                    return Result.done();
                });
        manager.controller(Pod.KIND).named("stand-in-kubelet").reconcile((pod, context) -> {
            boolean hasSecrets = pod.volumes().stream()
                    .map(volume -> volume.json().object("secret").string("secretName"))
                    .allMatch(name -> name.isEmpty()
                            || context.client()
                                    .get(Kinds.SECRET, context.key().sibling(name))
                                    .isPresent());
            if (!hasSecrets) {
                return Result.after(Duration.ofMillis(300));
            }
            if (pod.phase().equals(Pod.PENDING)) {
                context.setStatus(Lab.yaml("{phase: Running, conditions: [{type: Ready, status: 'True'}]}"));
            }
            return Result.done();
        });
    }
}
