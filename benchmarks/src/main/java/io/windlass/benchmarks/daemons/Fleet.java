package io.windlass.benchmarks.daemons;

import io.windlass.benchmarks.harness.Observer;
import io.windlass.benchmarks.harness.Usage;
import io.windlass.json.JsonObject;
import io.windlass.json.Yaml;
import io.windlass.kubevirt.core.VirtualMachine;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.pool.VmPool;
import io.windlass.resource.Metadata;
import io.windlass.testkit.controlplane.AuditLog;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A sort of VMs, and how a user asks for many of them. */
enum Fleet {
    /** Each has an instance type, a DataVolume and a persistent TPM. */
    FEATURED("VMs with features") {
        @Override
        void create(Arena arena, String namespace, int count) {
            arena.plane.apply("", Yaml.objects(INSTANCE_TYPE));
            arena.observer.create(
                    VirtualMachine.KIND, count, i -> named(FEATURED_VM.formatted("vm-" + i), namespace, "vm-" + i));
        }
    },
    POOL("VMs of a pool") {
        @Override
        void create(Arena arena, String namespace, int count) {
            JsonObject template = Yaml.objects(PLAIN_VM).get(0);
            JsonObject pool = named(POOL_OF.formatted(count), namespace, "herd")
                    .edit(
                            "spec",
                            spec -> spec.edit("virtualMachineTemplate", vm -> vm.with("spec", template.get("spec"))));
            arena.observer.client().create(VmPool.KIND.raw(), pool);
        }
    },
    PLAIN("VMs") {
        @Override
        void create(Arena arena, String namespace, int count) {
            arena.observer.create(VirtualMachine.KIND, count, i -> named(PLAIN_VM, namespace, "vm-" + i));
        }
    };

    private static final String INSTANCE_TYPE = """
            apiVersion: instancetype.kubevirt.io/v1beta1
            kind: VirtualMachineClusterInstancetype
            metadata: {name: small}
            spec: {cpu: {guest: 1}, memory: {guest: 512Mi}}
            """;

    private static final String FEATURED_VM = """
            spec:
              runStrategy: Always
              instancetype: {kind: VirtualMachineClusterInstancetype, name: small}
              dataVolumeTemplates:
                - metadata: {name: %1$s-root}
                  spec:
                    source: {blank: {}}
                    storage: {accessModes: [ReadWriteOnce], volumeMode: Filesystem, resources: {requests: {storage: 64Mi}}}
              template:
                spec:
                  domain:
                    devices:
                      tpm: {persistent: true}
                      disks: [{name: root, disk: {bus: virtio}}]
                      interfaces: [{name: default, masquerade: {}}]
                  networks: [{name: default, pod: {}}]
                  volumes: [{name: root, dataVolume: {name: %1$s-root}}]
            """;

    private static final String PLAIN_VM = """
            spec:
              runStrategy: Always
              template:
                metadata: {labels: {app: herd}}
                spec:
                  domain:
                    memory: {guest: 128Mi}
                    devices:
                      disks: [{name: root, disk: {bus: virtio}}]
                      interfaces: [{name: default, masquerade: {}}]
                  networks: [{name: default, pod: {}}]
                  volumes: [{name: root, containerDisk: {image: images.example.test/guest:1}}]
            """;

    private static final String POOL_OF = """
            spec:
              replicas: %d
              selector: {matchLabels: {app: herd}}
              virtualMachineTemplate: {metadata: {labels: {app: herd}}}
            """;

    final String title;

    Fleet(String title) {
        this.title = title;
    }

    /** What it took to bring a fleet to Ready. */
    record Cost(Daemon daemon, double seconds, Writes writes, Usage usageBefore, Usage usage) {}

    abstract void create(Arena arena, String namespace, int count);

    /** Starts the side in an arena that has KubeVirt's CRDs and its data plane, and brings this many VMs to Ready. */
    Cost run(Arena arena, Side side, int count) {
        Stream.of(VirtualMachineInstance.KIND, VirtualMachine.KIND, VmPool.KIND).forEach(arena.plane::awaitOwnable);
        String namespace = arena.plane.newNamespace();
        Daemon daemon = arena.start(side, arena.virtControllerAccount(), Map.of());
        arena.observer.client().create(VirtualMachine.KIND.raw(), named(PLAIN_VM, arena.plane.newNamespace(), "first"));
        daemon.await(arena.whenReady(VirtualMachine.KIND, 1));

        Usage before = daemon.usage();
        AuditLog log = arena.plane.audit().fromNow();
        CompletableFuture<Long> ready = arena.whenReady(VirtualMachine.KIND, count + 1);
        long started = System.nanoTime();
        create(arena, namespace, count);
        double seconds = Observer.seconds(started, daemon.await(ready));
        Writes writes = daemon.writesOnceQuiet(log);
        return new Cost(daemon, seconds, writes, before, daemon.usage());
    }

    private static JsonObject named(String yaml, String namespace, String name) {
        return Yaml.objects(yaml)
                .get(0)
                .with("metadata", Metadata.named(namespace, name).json());
    }
}
