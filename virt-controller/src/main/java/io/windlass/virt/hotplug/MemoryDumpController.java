package io.windlass.virt.hotplug;

import io.windlass.controller.Blocked;
import io.windlass.controller.Context;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.kubevirt.core.MemoryDumpRequest;
import io.windlass.kubevirt.core.VirtualMachine;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.resource.ObjectKey;
import java.util.List;
import java.util.Optional;

/** Carries out {@code virtctl memory-dump}. */
final class MemoryDumpController {
    private MemoryDumpController() {}

    static void register(Manager manager) {
        manager.controller(VirtualMachine.KIND)
                .named("memory-dump-controller")
                .workers(1)
                .reads(Pvc.KIND)
                .wakesOnlyFor(VirtualMachine.KIND, vm -> vm.status().memoryDumpRequest())
                .ignoresNew(
                        VirtualMachine.KIND,
                        vm -> vm.status().memoryDumpRequest().isEmpty())
                .watches(
                        VirtualMachineInstance.KIND.raw(),
                        (vmi, caches) -> caches
                                .get(VirtualMachine.KIND, ObjectKey.of(vmi))
                                .filter(vm -> vm.status().memoryDumpRequest().isPresent())
                                .map(vm -> vm.metadata().key())
                                .stream()
                                .toList())
                .reconcile(MemoryDumpController::reconcile);
    }

    /**
     * A dump that is under way fails for good if its guest does not run, so that is not left to a cache that may lag.
     */
    private static Optional<VirtualMachineInstance> vmiFor(MemoryDumpRequest request, Context<?> context) {
        return List.of(MemoryDumpRequest.ASSOCIATING, MemoryDumpRequest.IN_PROGRESS)
                        .contains(request.phase())
                ? context.client().get(VirtualMachineInstance.KIND, context.key())
                : context.get(VirtualMachineInstance.KIND, context.key());
    }

    private static Result reconcile(VirtualMachine vm, Context<VirtualMachine> context) {
        MemoryDump dump = vm.status()
                .memoryDumpRequest()
                .map(request -> new MemoryDump(
                        request,
                        vmiFor(request, context)
                                .filter(vmi -> vmi.isRunning() && vmi.metadata().isControlledBy(vm.metadata()))))
                .orElse(null);
        if (dump == null) {
            return Result.done();
        }
        Optional<Blocked> blocked =
                Blocked.attempt("MemoryDumpError", () -> dump.next().ifPresent(step -> step.apply(dump, context)));
        blocked.ifPresent(found -> found.announce(context, List.of()));
        return blocked.map(Blocked::conclude).orElse(Result.done());
    }
}
